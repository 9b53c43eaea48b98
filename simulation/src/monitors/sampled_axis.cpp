#include "monitors/sampled_axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace endorange {
namespace {

GridAxis unfolded_axis(const GridAxis& stored) { return Grid{{stored, stored, stored}}.unfolded().axes[0]; }

SampledAxis with_taps(const GridAxis& stored, const GridAxis& whole, std::vector<double> nodes_m) {
  SampledAxis axis{.cells = {std::move(nodes_m)}, .taps = {}};
  for (int cell = 0; cell < axis.cells.cells(); ++cell) {
    for (const bool at_centres : {false, true})
      axis.taps[at_centres ? 1 : 0].push_back(
          axis_taps(stored, whole, at_centres, axis.cells.centre_m(cell)));
  }
  return axis;
}

std::pair<int, int> used_cells(const SampledAxis& axis) {
  std::pair range{std::numeric_limits<int>::max(), 0};
  for (const auto& of_cells : axis.taps) {
    for (const std::vector<AxisWeight>& taps : of_cells) {
      for (const AxisWeight& tap : taps)
        range = {std::min(range.first, tap.cell), std::max(range.second, tap.cell + 1)};
    }
  }
  return range;
}

}  // namespace

// A higher degree would carry the jump at an interface farther into the cells around it. Four-point
// differences come with cells so large that a line would lose 6 % of a wave along each axis.
std::vector<AxisWeight> axis_taps(const GridAxis& stored, const GridAxis& whole, bool at_centres,
                                  double place_m) {
  const int each_side = stored.outer_weights.empty() ? 1 : 2;
  const auto position_m = [&](int cell) { return at_centres ? whole.centre_m(cell) : whole.nodes_m[cell]; };
  int below = std::min(whole.nearest_node(place_m), whole.cells() - 1);
  if (position_m(below) > place_m) --below;
  const int first = std::clamp(below + 1 - each_side, 0, whole.cells() - 2 * each_side);
  std::vector<AxisWeight> taps =
      lagrange_weights(whole, at_centres, place_m, position_m(first), position_m(first + 2 * each_side - 1));
  for (AxisWeight& tap : taps) tap = folded_weight(stored, at_centres, tap);
  return taps;
}

Grid resampling_grid(const Box& box, const Grid& simulated) {
  double cell_m = 1;
  bool is_plane = false;
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = simulated.axes[axis];
    cell_m *= std::cbrt((along.nodes_m.back() - along.nodes_m.front()) / along.cells());
    is_plane = is_plane || box.low_m[axis] == box.high_m[axis];
  }
  if (is_plane) cell_m /= 2;
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = std::max(1, static_cast<int>((box.high_m[axis] - box.low_m[axis]) / cell_m));
    grid.axes[axis] =
        GridAxis::uniform((box.low_m[axis] + box.high_m[axis] - cells * cell_m) / 2, cell_m, cells);
  }
  return grid;
}

SampledAxis SampledAxis::between(const GridAxis& stored, double low_m, double high_m) {
  const GridAxis whole = unfolded_axis(stored);
  const int first = whole.nearest_node(low_m), end = std::max(first + 1, whole.nearest_node(high_m));
  return with_taps(stored, whole, {whole.nodes_m.begin() + first, whole.nodes_m.begin() + end + 1});
}

SampledAxis SampledAxis::plane(const GridAxis& stored, double place_m) {
  const GridAxis whole = unfolded_axis(stored);
  const double half_m = whole.dual_width_m(whole.nearest_node(place_m)) / 2;
  return with_taps(stored, whole, {place_m - half_m, place_m + half_m});
}

int SampledAxis::first_stored() const { return used_cells(*this).first; }
int SampledAxis::end_stored() const { return used_cells(*this).second; }

}  // namespace endorange
