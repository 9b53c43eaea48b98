#include "endorange/solver/grid.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/support/constants.hpp"

namespace endorange {

GridAxis GridAxis::uniform(double first_m, double cell_m, int cells) {
  GridAxis axis;
  for (int node = 0; node <= cells; ++node) axis.nodes_m.push_back(first_m + node * cell_m);
  return axis;
}

int GridAxis::nearest_node(double position_m) const {
  const auto distance_m = [position_m](double node_m) { return std::abs(node_m - position_m); };
  return static_cast<int>(std::ranges::min_element(nodes_m, {}, distance_m) - nodes_m.begin());
}

double Grid::stable_time_step_s() const {
  double sum_per_m2 = 0;
  for (const GridAxis& axis : axes) {
    double smallest_m = axis.width_m(0);
    for (int cell = 1; cell < axis.cells(); ++cell) smallest_m = std::min(smallest_m, axis.width_m(cell));
    sum_per_m2 += 1 / (smallest_m * smallest_m);
  }
  return 0.99 / (speed_of_light_m_per_s * std::sqrt(sum_per_m2));
}

}  // namespace endorange
