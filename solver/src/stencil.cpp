#include "endorange/solver/stencil.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "endorange/solver/differences.hpp"
#include "endorange/solver/interpolation.hpp"
#include "one_sided_fit.hpp"

namespace endorange {
namespace {

/// From the unfolded grid to the stored one.
Stencil folded(const Grid& grid, Stencil stencil) {
  for (WeightedPoint& term : stencil) {
    for (int along = 0; along < 3; ++along) {
      const GridAxis& axis = grid.axes[along];
      int& cell = term.point.cell[along];
      const AxisWeight stored =
          folded_weight(axis, lies_at_centres(term.point.field, term.point.axis, along), {cell, term.weight});
      if (stored.cell != cell - axis.image_cells()) term.is_image = true;
      cell = stored.cell;
      term.weight = stored.weight;
    }
  }
  return stencil;
}

Stencil product_stencil(const Grid& whole, Field field, int axis, const Vec3& position_m, const Box& within) {
  const auto weights_along = [&](int along) {
    return lagrange_weights(whole.axes[along], lies_at_centres(field, axis, along), position_m[along],
                            within.low_m[along], within.high_m[along]);
  };
  const auto along_x = weights_along(0), along_y = weights_along(1), along_z = weights_along(2);
  Stencil stencil;
  stencil.reserve(along_x.size() * along_y.size() * along_z.size());
  for (const AxisWeight& z : along_z) {
    for (const AxisWeight& y : along_y) {
      for (const AxisWeight& x : along_x) {
        stencil.push_back({{{x.cell, y.cell, z.cell}, field, axis}, x.weight * y.weight * z.weight});
      }
    }
  }
  return stencil;
}

}  // namespace

Stencil interpolation_stencil(const Grid& grid, Field field, int axis, const Probe& probe) {
  if (std::ranges::any_of(grid.axes, [](const GridAxis& along) { return along.mirror != Mirror::none; }))
    return folded(grid, interpolation_stencil(grid.unfolded(), field, axis, probe));
  const std::optional<Interface>& side = probe.surroundings.interface;
  // Yee's grid is corrected for level layers, which leave the planes above them clean.
  const bool has_floor = side && side->normal == Vec3{0, 0, 1} && !grid.has_four_point_differences();
  Box within = Surroundings{}.medium;
  if (field == Field::e) {
    // The whole of an edge must be in the medium.
    const GridAxis& own = grid.axes[axis];
    const double half_m =
        0.45 * own.dual_width_m(std::min(own.nearest_node(probe.position_m[axis]), own.cells() - 1));
    within.low_m[axis] = probe.surroundings.medium.low_m[axis] + half_m;
    within.high_m[axis] = probe.surroundings.medium.high_m[axis] - half_m;
  }
  if (has_floor) within.low_m[2] = side->point_m[2];
  Stencil stencil = product_stencil(grid, field, axis, probe.position_m, within);
  if (side && !has_floor && !std::ranges::all_of(stencil, [&](const WeightedPoint& term) {
        return is_clear_of(*side, grid, term.point);
      })) {
    stencil = one_sided_fit(grid, field, axis, probe.position_m, *side);
  }
  if (field == Field::e && !std::ranges::all_of(stencil, [&](const WeightedPoint& term) {
        return is_clear_of(probe.surroundings, grid, term.point);
      })) {
    if (Stencil fit = one_sided_wave_fit(grid, axis, probe); !fit.empty()) stencil = std::move(fit);
  }
  return stencil;
}

Stencil port_stencil(const Grid& grid, const LumpedPort& port) {
  const Grid whole = grid.unfolded();
  const auto lines = whole.staircases(port.negative_m, port.positive_m, port.width_m);
  std::map<GridEdge, int> uses;
  for (const std::vector<Index3>& nodes : lines) {
    for (std::size_t step = 1; step < nodes.size(); ++step) {
      const Index3 &from = nodes[step - 1], &to = nodes[step];
      uses[{std::min(from, to), axis_between(from, to)}] += from < to ? 1 : -1;
    }
  }
  Stencil stencil;
  for (const auto& [edge, count] : uses) {
    const double share = count / static_cast<double>(lines.size());
    stencil.push_back({{edge.node, Field::e, edge.axis},
                       share * span_m(whole.axes[edge.axis], true, edge.node[edge.axis])});
  }
  return folded(grid, std::move(stencil));
}

}  // namespace endorange
