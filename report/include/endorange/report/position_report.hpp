#pragma once

#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "endorange/localization/position_tests.hpp"
#include "endorange/report/report.hpp"

namespace endorange {

/// A run with the implant at a given place in the body of the maps.
struct DirectFix {
  std::string run;
  Vec3 true_m{};
  Fix fix{};
};

/// All that the report of a study with [localization] shows. Lengths are in the body's frame.
struct PositionReport {
  std::string body_name;
  Vec3 centre_m{};
  std::array<BodySlice, 3> slices{};  ///< Through that point.
  std::vector<Vec3> receivers_m{};
  double sent_energy_j = 0;
  bool has_common_clock = false;
  std::size_t bodies = 0;
  std::string differences{};  ///< Completes "The test bodies have ...".
  std::vector<std::string> notices{};
  PositionTests tests{};
  std::vector<DirectFix> direct{};
  StudyReport of_direct_runs{};  ///< Has only their monitors.
  std::vector<StudyFact> facts{};
  std::string case_text{};
};

[[nodiscard]] std::string report_text(const PositionReport& report);
[[nodiscard]] nlohmann::ordered_json summary_json(const PositionReport& report);
/// report.html, figures/ and tables/.
void write_report_page(const std::filesystem::path& dir, const PositionReport& report);
/// A row for each fix of each estimator.
[[nodiscard]] std::string position_errors_csv(const PositionTests& tests);

[[nodiscard]] std::string fix_text(const Fix& fix);
/// `json` with the keys of `predict` added.
[[nodiscard]] nlohmann::ordered_json fix_json(const Fix& fix, nlohmann::ordered_json json = {});

}  // namespace endorange
