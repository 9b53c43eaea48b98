#pragma once

#include "endorange/support/random.hpp"
#include "maps/mapped_region.hpp"

namespace endorange {

/// Anywhere in the region, in any direction.
[[nodiscard]] std::vector<Pose> scattered_poses(const MappedRegion& region, int count, RandomEngine& random);

/// A winding way through the region. The antenna points along it, and rolls as it goes.
[[nodiscard]] std::vector<Pose> track_poses(const MappedRegion& region, int count, double step_m,
                                            RandomEngine& random);

}  // namespace endorange
