#pragma once

#include "gpu/column_walk.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array has no device functions.
namespace endorange::gpu {

/// Takes H, or else E, one step on by four-point differences. It reads only the other field of its
/// neighbours, so it works in place. A thread walks up a column of cells, with the four points along z in its
/// registers.
template <bool ForH, int Poles>
class FourPointKernel : public ColumnWalk<Poles> {
  using Walk = ColumnWalk<Poles>;
  using Walk::absorb, Walk::data_, Walk::is_plain, Walk::load_material, Walk::next_e, Walk::step_along_x;

 public:
  using Walk::Walk;

  ENDORANGE_ANYWHERE void operator()(const Int3& block, const Int3& thread) const {
    const Layout& layout = data_.layout;
    const Int3& tile = data_.tile;
    Int3 cell{{block[0] * tile[0] + thread[0], block[1] * tile[1] + thread[1], block[2] * tile[2]}};
    if (cell[0] >= layout.shape[0] || cell[1] >= layout.shape[1]) return;
    const int end = cell[2] + tile[2] < layout.shape[2] ? cell[2] + tile[2] : layout.shape[2];

    float* here = data_.next_fields + layout.field_index(cell);
    Pair along_z[4] = {{}, point(here, cell, 2, 0), point(here, cell, 2, 1), point(here, cell, 2, 2)};
    const bool is_plain_column = is_plain(cell, 0) && is_plain(cell, 1);
    for (; cell[2] < end; ++cell.at[2], here += layout.plane_floats()) {
      for (int number = 0; number < 3; ++number) along_z[number] = along_z[number + 1];
      along_z[3] = point(here, cell, 2, 3);
      Slope slopes[3] = {sideways_slope(here, cell, 0), sideways_slope(here, cell, 1),
                         slope(along_z, cell, 2)};
      if (!is_plain_column || !is_plain(cell, 2)) {
        for (int axis = 0; axis < 3; ++axis) {
          PmlMemory* const memory = (ForH ? data_.next_h_memory : data_.e_memory)[axis];
          absorb(slopes[axis], cell, axis, stretch(cell, axis), memory, memory);
        }
      }
      advance_cell(here, cell, slopes);
    }
  }

 private:
  using Slope = one_cell::Slope<float>;
  /// The two components that are differenced along an axis.
  struct Pair {
    float next, last;
  };

  [[nodiscard]] ENDORANGE_ANYWHERE const Stretch& stretch(const Int3& cell, int axis) const {
    return ForH ? data_.axes[axis][cell[axis]].for_h : data_.axes[axis][cell[axis]].for_e;
  }

  /// One of the four points of the cell's difference. Only one layer of zeros lies around the grid.
  [[nodiscard]] ENDORANGE_ANYWHERE Pair point(const float* here, const Int3& cell, int axis,
                                              int number) const {
    const Layout& layout = data_.layout;
    const int by = number - (ForH ? 1 : 2);
    if ((by == -2 && cell[axis] == 0) || (by == 2 && cell[axis] + 1 == layout.shape[axis])) return {};
    const std::int64_t stride = axis == 1 ? layout.row_floats(components) : layout.plane_floats();
    const float* const other = here + (axis == 0 ? step_along_x(cell[0], by) : by * stride);
    const std::ptrdiff_t first = ForH ? 0 : first_h;
    return {constant(&other[(first + (axis + 1) % 3) * warp]),
            constant(&other[(first + (axis + 2) % 3) * warp])};
  }

  [[nodiscard]] ENDORANGE_ANYWHERE Slope slope(const Pair* points, const Int3& cell, int axis) const {
    const Taps<float>& stored = (ForH ? data_.taps_for_h : data_.taps_for_e)[axis][cell[axis]];
    const Taps<float> taps{constant(&stored.first), constant(&stored.second), constant(&stored.fourth)};
    return {
        one_cell::four_point_difference(taps, points[0].next, points[1].next, points[2].next, points[3].next),
        one_cell::four_point_difference(taps, points[0].last, points[1].last, points[2].last, points[3].last),
        constant(&stretch(cell, axis).scale)};
  }

  [[nodiscard]] ENDORANGE_ANYWHERE Slope sideways_slope(const float* here, const Int3& cell, int axis) const {
    const Pair points[4] = {point(here, cell, axis, 0), point(here, cell, axis, 1),
                            point(here, cell, axis, 2), point(here, cell, axis, 3)};
    return slope(points, cell, axis);
  }

  ENDORANGE_ANYWHERE void advance_cell(float* here, const Int3& cell, const Slope* slopes) const {
    const int material_row =
        ForH ? -1 : constant(data_.material_rows + std::int64_t{cell[2]} * data_.layout.shape[1] + cell[1]);
    auto material = load_material(material_row, cell[0]);
    float* const own = here + std::ptrdiff_t{ForH ? first_h : 0} * warp;
    const float old[3] = {own[0], own[warp], own[std::ptrdiff_t{2} * warp]};
    for (int axis = 0; axis < 3; ++axis) {
      const Slope &a = slopes[(axis + 1) % 3], &b = slopes[(axis + 2) % 3];
      float& result = own[std::ptrdiff_t{axis} * warp];
      if (ForH) {
        result = one_cell::advance_h(old[axis], a, b);
      } else {
        result = material_row < 0
                     ? old[axis] + one_cell::curl(a, b)
                     : next_e(old[axis], one_cell::curl(a, b), axis, material, material_row, cell[0]);
      }
    }
  }
};

}  // namespace endorange::gpu
// NOLINTEND(modernize-avoid-c-arrays)
