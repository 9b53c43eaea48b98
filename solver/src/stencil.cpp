#include "stencil.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace endorange {
namespace {

struct AxisWeight {
  int cell;
  double weight;
};

std::vector<AxisWeight> lagrange_weights(const GridAxis& axis, bool at_centres, double position_m,
                                         double floor_m) {
  constexpr int points = 4;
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

}  // namespace

Stencil interpolation_stencil(const Grid& grid, Field field, int axis, const Probe& probe) {
  const auto weights_along = [&](int along) {
    const bool at_centres = (along == axis) == (field == Field::e);
    const double floor_m = along == 2 ? probe.floor_m : -std::numeric_limits<double>::infinity();
    return lagrange_weights(grid.axes[along], at_centres, probe.position_m[along], floor_m);
  };
  const auto along_x = weights_along(0), along_y = weights_along(1), along_z = weights_along(2);
  Stencil stencil;
  for (const AxisWeight& z : along_z) {
    for (const AxisWeight& y : along_y) {
      for (const AxisWeight& x : along_x) {
        stencil.push_back({{{x.cell, y.cell, z.cell}, field, axis}, x.weight * y.weight * z.weight});
      }
    }
  }
  return stencil;
}

Stencil port_stencil(const Grid& grid, const LumpedPort& port) {
  Stencil stencil;
  Index3 cell = port.low_node;
  for (int edge = 0; edge < port.edges; ++edge, ++cell[port.axis]) {
    stencil.push_back({{cell, Field::e, port.axis}, grid.axes[port.axis].width_m(cell[port.axis])});
  }
  return stencil;
}

}  // namespace endorange
