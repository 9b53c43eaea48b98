#pragma once

#include "endorange/phantoms/body.hpp"
#include "endorange/solver/model.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

/// The moment that radiates the pulse's peak power, 1 mW, at 4.1 GHz in lossless muscle.
inline constexpr double point_dipole_moment_a_m = 4.36e-5;

/// For a dipole or a probe on a grid with four-point differences: the skin beside it, or the ends of its
/// tissue. Slanted ends need a fit, which is too slow for every point of a map.
[[nodiscard]] Surroundings surroundings_of(const Body& body, const Grid& grid, const Vec3& point_m,
                                           const Pulse& pulse, bool finds_slanted_ends = true);

}  // namespace endorange
