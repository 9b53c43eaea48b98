#pragma once

#include "stencil.hpp"

namespace endorange {

/// Whether the point is so far on the interface's own side that the other medium leaves it alone.
[[nodiscard]] bool is_clear_of(const Interface& interface, const Grid& grid, const YeePoint& point);

/// The weights that give, at `position_m`, the least-squares polynomial through the nearby points of one
/// component that are clear of the interface. The grid must have no mirrors.
[[nodiscard]] Stencil one_sided_fit(const Grid& grid, Field field, int axis, const Vec3& position_m,
                                    const Interface& interface);

}  // namespace endorange
