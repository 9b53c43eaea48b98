#pragma once

#include <optional>

#include "endorange/postproc/near_to_far.hpp"
#include "endorange/simulation/scene.hpp"

namespace endorange {

/// A surface near the body, in the grid's frame, and the receivers whose fields follow from it.
struct SurfacePlan {
  HuygensSurface surface;
  SampledSurface sampled;
  std::vector<bool> is_far{};  ///< For each receiver.
};

/// A box around a whole body. Otherwise a plane above the skin if some receivers are far above it, or
/// nothing.
[[nodiscard]] std::optional<SurfacePlan> plan_surface(const Scene& scene);

/// How far such a plane reaches beyond the implant and the receivers; 0 if no receiver is so high.
[[nodiscard]] double aperture_reach_m(const Scene& scene);

}  // namespace endorange
