#pragma once

#include <limits>
#include <vector>

#include "endorange/solver/grid.hpp"

namespace endorange {

struct AxisWeight {
  int cell;
  double weight;
};

/// Of a polynomial through four nodes or centres, or six with four-point differences. It takes none below
/// `floor_m` or above `ceiling_m`, unless there is no other.
[[nodiscard]] std::vector<AxisWeight> lagrange_weights(
    const GridAxis& axis, bool at_centres, double position_m,
    double floor_m = -std::numeric_limits<double>::infinity(),
    double ceiling_m = std::numeric_limits<double>::infinity());

/// From the unfolded axis to the stored one: beyond a mirror, the point's image and the image's sign.
[[nodiscard]] AxisWeight folded_weight(const GridAxis& stored, bool at_centres, AxisWeight point);

}  // namespace endorange
