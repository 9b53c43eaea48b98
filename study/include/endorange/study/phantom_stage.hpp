#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "endorange/phantoms/voxel_survey.hpp"

namespace endorange {

/// `endorange phantom FILE`.
struct PhantomRequest {
  std::filesystem::path file;  ///< A body's, or a case (.toml).
  std::vector<std::string> overrides{};
  std::filesystem::path output{};  ///< The folder for mapping and slices; without it nothing is written.
};

/// A stretch of the implant's line, in depths below the skin.
struct PathLayer {
  std::string tissue;
  double from_m = 0;
  double to_m = 0;
};

struct PlacedReceiver {
  Vec3 position_m{};
  Vec3 direction{};  ///< Zero if it takes all components.
  std::string tissue;
};

/// The body as a case places it.
struct PlacedPhantom {
  std::string body_name;
  std::string body_digest;
  std::optional<VoxelPlacement> placement{};  ///< Of a body from a file.
  std::vector<PathLayer> path{};              ///< Down to the deepest implant.
  std::vector<double> depths_m{};
  std::vector<Tissue> measured_tissues{};
  std::vector<PlacedReceiver> receivers{};  ///< Unless the case is by depth and height.
  std::vector<Fault> faults{};              ///< For which the case would be refused.
};

struct PhantomOutcome {
  std::optional<VoxelSurvey> survey{};    ///< If the body is from a file.
  std::optional<PlacedPhantom> placed{};  ///< For a case, unless the survey has faults.
  std::vector<std::string> notes{};
  std::vector<std::filesystem::path> written{};
};

/// Labels without a tissue and the like are reported in the survey, since the mapping is written to mend
/// them. An existing mapping.csv is never replaced.
[[nodiscard]] PhantomOutcome run_phantom_stage(const PhantomRequest& request);

}  // namespace endorange
