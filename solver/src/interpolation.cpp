#include "endorange/solver/interpolation.hpp"

#include <algorithm>
#include <cmath>

namespace endorange {

std::vector<AxisWeight> lagrange_weights(const GridAxis& axis, bool at_centres, double position_m,
                                         double floor_m, double ceiling_m) {
  constexpr double negligible = 1e-9;
  const auto place_m = [&](int cell) { return at_centres ? axis.centre_m(cell) : axis.nodes_m[cell]; };
  const auto first_from = [&](double limit_m) {
    const int node = static_cast<int>(std::ranges::lower_bound(axis.nodes_m, limit_m) - axis.nodes_m.begin());
    return std::min(node > 0 && node <= axis.cells() && place_m(node - 1) >= limit_m ? node - 1 : node,
                    axis.cells());
  };
  const int above = first_from(position_m);
  int lowest = first_from(floor_m - negligible * axis.width_m(0)),
      end = first_from(ceiling_m + negligible * axis.width_m(0));
  if (lowest >= end) {
    lowest = std::clamp(first_from(position_m - axis.width_m(std::min(above, axis.cells() - 1)) / 2), 0,
                        axis.cells() - 1);
    end = lowest + 1;
  }
  // Off its middle, a polynomial of a high degree magnifies errors.
  const bool takes_six = !axis.outer_weights.empty() && lowest <= above - 3 && above + 3 <= end;
  const int points = std::min(takes_six ? 6 : 4, end - lowest);
  const int first = std::clamp(above - points / 2, lowest, end - points);

  std::vector<AxisWeight> weights;
  for (int cell = first; cell < first + points; ++cell) {
    double weight = 1;
    for (int other = first; other < first + points; ++other) {
      if (other != cell) weight *= (position_m - place_m(other)) / (place_m(cell) - place_m(other));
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
