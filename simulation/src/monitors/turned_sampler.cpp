#include "monitors/turned_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/support/parallel.hpp"

namespace endorange {
namespace {

std::size_t cells_in(const Grid& cells, PlaneRange slab) {
  return std::size_t{1} * cells.axes[0].cells() * cells.axes[1].cells() * slab.count();
}

/// `visit` gets each cell's number in the slab, and its centre in the frame `grid`.
template <class Visit>
void for_each_centre(const Grid& cells, PlaneRange slab, const Pose& grid, const Visit& visit) {
  const int row = cells.axes[0].cells(), rows = cells.axes[1].cells();
  parallel_for(std::size_t{1} * rows * slab.count(), [&](std::size_t line) {
    const double y_m = cells.axes[1].centre_m(static_cast<int>(line % rows)),
                 z_m = cells.axes[2].centre_m(slab.first + static_cast<int>(line / rows));
    for (int i = 0; i < row; ++i)
      visit(line * row + i, grid.inner_point({cells.axes[0].centre_m(i), y_m, z_m}));
  });
}

}  // namespace

std::array<Vec3, 2> TurnedSampler::fields_at(const Vec3& point_m, std::size_t kernel) const {
  constexpr double rounding_m = 1e-9;
  std::array<std::array<std::vector<AxisWeight>, 2>, 3> taps;
  for (int axis = 0; axis < 3; ++axis) {
    if (point_m[axis] < plan_.box.low_m[axis] - rounding_m ||
        point_m[axis] > plan_.box.high_m[axis] + rounding_m)
      return {{{NAN, NAN, NAN}, {NAN, NAN, NAN}}};
    for (const int at_centres : {0, 1})
      taps[axis][at_centres] =
          axis_taps(plan_.grid.axes[axis], whole_.axes[axis], at_centres == 1, point_m[axis]);
  }
  std::array<Vec3, 2> fields{};
  for (int component = 0; component < 6; ++component) {
    const auto along = [&](int axis) -> const auto& {
      return taps[axis][(axis == component % 3) == (component < 3) ? 1 : 0];
    };
    for (const AxisWeight& z : along(2)) {
      for (const AxisWeight& y : along(1)) {
        for (const AxisWeight& x : along(0))
          fields[component / 3][component % 3] +=
              x.weight * y.weight * z.weight * *held_.sums_at({x.cell, y.cell, z.cell}, component, kernel);
      }
    }
  }
  return fields;
}

SlabFields TurnedSampler::fields(const Grid& cells, PlaneRange slab, std::size_t kernel) const {
  SlabFields fields{SlabVectors(3 * cells_in(cells, slab)), SlabVectors(3 * cells_in(cells, slab))};
  for_each_centre(cells, slab, plan_.frame, [&](std::size_t cell, const Vec3& point_m) {
    const auto [e, h] = fields_at(point_m, kernel);
    std::ranges::copy(plan_.frame.outer_direction(e), &fields.e[3 * cell]);
    std::ranges::copy(plan_.frame.outer_direction(h), &fields.h[3 * cell]);
  });
  return fields;
}

std::vector<std::uint16_t> TurnedSampler::materials(const Grid& cells, PlaneRange slab) const {
  std::vector<std::uint16_t> materials(cells_in(cells, slab));
  for_each_centre(cells, slab, plan_.frame,
                  [&](std::size_t cell, const Vec3& point_m) { materials[cell] = body_.material(point_m); });
  return materials;
}

}  // namespace endorange
