#include "endorange/solver/interpolation.hpp"

#include <algorithm>
#include <cmath>

namespace endorange {

std::vector<AxisWeight> lagrange_weights(const GridAxis& axis, bool at_centres, double position_m,
                                         double floor_m) {
  const int points = std::min(axis.outer_weights.empty() ? 4 : 6, axis.cells());
  constexpr double negligible = 1e-9;
  std::vector<double> places_m(axis.cells());
  for (int cell = 0; cell < axis.cells(); ++cell) {
    places_m[cell] = at_centres ? axis.centre_m(cell) : axis.nodes_m[cell];
  }
  const auto first_from = [&](double limit_m) {
    return static_cast<int>(std::ranges::lower_bound(places_m, limit_m) - places_m.begin());
  };
  const int centred = first_from(position_m) - points / 2;
  const int allowed = first_from(floor_m - negligible * axis.width_m(0));
  const int first = std::min(std::max(centred, allowed), axis.cells() - points);

  std::vector<AxisWeight> weights;
  for (int cell = first; cell < first + points; ++cell) {
    double weight = 1;
    for (int other = first; other < first + points; ++other) {
      if (other != cell) weight *= (position_m - places_m[other]) / (places_m[cell] - places_m[other]);
    }
    if (std::abs(weight) > negligible) weights.push_back({cell, weight});
  }
  return weights;
}

AxisWeight folded_weight(const GridAxis& stored, bool at_centres, AxisWeight point) {
  if (stored.mirror == Mirror::none) return point;
  point.cell -= stored.image_cells();
  const int image = (stored.mirror_cuts_cell() ? 1 : 0) - (at_centres ? 1 : 0) - point.cell;
  if (image <= point.cell) return point;
  return {image, at_centres == (stored.mirror == Mirror::magnetic) ? -point.weight : point.weight};
}

}  // namespace endorange
