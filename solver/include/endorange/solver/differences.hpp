#pragma once

// The four-point difference, c₁(f₁ - f₀) + c₂(f₂ - f₋₁) with c₁ = 1 - 3c₂, where c₂ may change along the
// axis.
//
// E is differenced as Yee does, after c₂ times its second difference has been added at each node. H's
// difference is minus the transpose of that, so energy is conserved and the scheme is reciprocal whatever the
// cells and the weights are. Each is divided by the same difference of the coordinate.

#include <array>

#include "endorange/solver/grid.hpp"

namespace endorange {

/// The c₂ with the least error, over all directions, for waves of up to so many radians per cell.
[[nodiscard]] double tuned_outer_weight(double radians_per_cell);

/// c₂ at any node: beyond a mirror that of its image, and 0 on a wall and beyond it.
[[nodiscard]] double outer_weight(const GridAxis& axis, int node);

/// For the centre of cell `place`, the weights of nodes `place` - 1 to `place` + 2. For node `place`, those
/// of centres `place` - 2 to `place` + 1.
[[nodiscard]] std::array<double, 4> difference_weights(const GridAxis& axis, bool at_centre, int place);

/// The length that a centre or a node stands for, in a difference and in any sum over the grid. In Yee's
/// scheme it is the width of the cell, or of the dual cell.
[[nodiscard]] double span_m(const GridAxis& axis, bool at_centre, int place);

/// An upper bound, and a close one, on the square of the wavenumber that the differences give any field.
[[nodiscard]] double largest_squared_wavenumber_per_m2(const GridAxis& axis);

}  // namespace endorange
