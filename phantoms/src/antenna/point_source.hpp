#pragma once

#include <vector>

#include "endorange/phantoms/body.hpp"
#include "endorange/solver/model.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

/// The solver's dipoles that stand for one point dipole. The first sends the pulse itself.
/// `grid_corrected` is as for MediaSampler.
[[nodiscard]] std::vector<PointDipole> point_source(const Body& body, const Vec3& feed_m,
                                                    const Vec3& direction, const Pulse& pulse,
                                                    const Grid& grid, bool grid_corrected);

}  // namespace endorange
