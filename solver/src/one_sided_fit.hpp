#pragma once

#include "endorange/solver/stencil.hpp"

namespace endorange {

/// Whether the point is so far on the interface's own side that the other medium leaves it alone.
[[nodiscard]] bool is_clear_of(const Interface& interface, const Grid& grid, const YeePoint& point);

/// The weights that give, at `position_m`, the least-squares polynomial through the nearby points of one
/// component that are clear of the interface. The grid must have no mirrors.
[[nodiscard]] Stencil one_sided_fit(const Grid& grid, Field field, int axis, const Vec3& position_m,
                                    const Interface& interface);

/// Whether the point is so far from all slanted ends of its medium that they leave it alone.
[[nodiscard]] bool is_clear_of(const Surroundings& surroundings, const Grid& grid, const YeePoint& point);

/// The weights that best give one component of E from the edges in the probe's own medium, for waves of the
/// band in any direction. In tissue these are too short for a polynomial. Empty if the medium is too
/// thin to hold edges. The grid must have no mirrors.
[[nodiscard]] Stencil one_sided_wave_fit(const Grid& grid, int axis, const Probe& probe);

}  // namespace endorange
