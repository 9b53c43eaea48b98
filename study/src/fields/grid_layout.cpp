#include "fields/grid_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"

namespace endorange {
namespace {

constexpr double cell_growth = 1.15;
constexpr int cells_in_growth = 8;  ///< About what growing gradually adds along an axis.
constexpr int fine_cells_above_tissue = 3;

int cells_to_cover(double length_m, double cell_m) {
  return static_cast<int>(std::ceil(length_m / cell_m - 1e-6));
}

/// The heights, rising to 0, at which the grid must have a plane.
std::vector<double> required_planes_m(const FieldSettings& settings) {
  std::vector<double> planes_m{0};
  if (settings.antenna.kind == AntennaKind::elliptic_disc) {
    for (const double depth_m : settings.depths_m) planes_m.push_back(-depth_m);
  }
  std::ranges::sort(planes_m);
  return planes_m;
}

/// The widths of the cells from the core's edge outwards: enough to cover `length_m`, then the PML.
std::vector<double> outer_widths_m(double length_m, double core_cell_m, const Pulse& pulse) {
  std::vector<double> widths_m;
  double width_m = core_cell_m;
  for (double covered_m = 1e-6 * core_cell_m; covered_m < length_m; covered_m += width_m) {
    width_m = widths_m.emplace_back(std::min(width_m * cell_growth, outer_cell_m(core_cell_m, pulse)));
  }
  widths_m.insert(widths_m.end(), study_pml_cells, width_m);
  return widths_m;
}

/// Has a node at `anchor_m`, and a multiple of `multiple` cells.
GridAxis sideways_axis(const Extent& extent, int axis, double cell_m, double anchor_m, int multiple,
                       const Pulse& pulse) {
  const int below = cells_to_cover(anchor_m - extent.core.low_m[axis], cell_m);
  const int above = cells_to_cover(extent.core.high_m[axis] - anchor_m, cell_m);
  const auto outer_m = outer_widths_m(extent.box.high_m[axis] - extent.core.high_m[axis], cell_m, pulse);
  const int needed = below + above + 2 * static_cast<int>(outer_m.size());
  const int spare = (multiple - needed % multiple) % multiple;
  const int first = -below - spare / 2;
  GridAxis result = GridAxis::uniform(anchor_m + first * cell_m, cell_m, below + above + spare);
  for (const double width_m : outer_m) {
    result.nodes_m.insert(result.nodes_m.begin(), result.nodes_m.front() - width_m);
    result.nodes_m.push_back(result.nodes_m.back() + width_m);
  }
  return result;
}

GridAxis upright_axis(const FieldSettings& settings, const Extent& extent, double cell_m) {
  const std::vector<double> planes_m = required_planes_m(settings);
  const int below = cells_to_cover(planes_m.front() - extent.box.low_m[2], cell_m) + study_pml_cells;
  std::vector<double> nodes_m;
  for (int node = -below; node <= 0; ++node) nodes_m.push_back(planes_m.front() + node * cell_m);
  for (std::size_t plane = 1; plane < planes_m.size(); ++plane) {
    const int cells = cells_to_cover(planes_m[plane] - planes_m[plane - 1], cell_m);
    for (int node = 1; node <= cells; ++node) {
      nodes_m.push_back(std::lerp(planes_m[plane - 1], planes_m[plane], 1.0 * node / cells));
    }
  }
  const int above = cells_to_cover(extent.core.high_m[2], cell_m) + fine_cells_above_tissue;
  for (int node = 1; node <= above; ++node) nodes_m.push_back(node * cell_m);
  for (const double width_m : outer_widths_m(extent.box.high_m[2] - nodes_m.back(), cell_m, settings.pulse)) {
    nodes_m.push_back(nodes_m.back() + width_m);
  }
  return {nodes_m};
}

}  // namespace

double outer_cell_m(double core_cell_m, const Pulse& pulse) {
  constexpr double times_larger = 3, least_cells_per_wavelength = 20, most_cells_per_wavelength = 60;
  const double wave_m = speed_of_light_m_per_s / pulse.band().high_hz;
  return std::max(core_cell_m, std::clamp(times_larger * core_cell_m, wave_m / most_cells_per_wavelength,
                                          wave_m / least_cells_per_wavelength));
}

void check_depth_spacing(const FieldSettings& settings, const Vec3& cell_m, std::vector<Fault>& faults) {
  const double closest_m = cell_m[2] / 5;
  const std::vector<double> planes_m = required_planes_m(settings);
  const auto crowded = std::ranges::adjacent_find(
      planes_m, [&](double low_m, double high_m) { return high_m - low_m < closest_m * (1 - 1e-6); });
  if (crowded == planes_m.end()) return;
  faults.push_back(
      {"implant.depth_mm",
       fmt::format("the grid would lose the metal: it cannot have planes at both {:g} and {:g} mm",
                   std::abs(crowded[1]) / millimetre, std::abs(crowded[0]) / millimetre),
       fmt::format("keep depths {:g} mm or more apart, or use a smaller solver.cell_mm",
                   closest_m / millimetre)});
}

std::array<double, 3> estimate_grid_shape(const FieldSettings& settings, const Extent& extent,
                                          const Vec3& cell_m) {
  std::array<double, 3> shape{};
  for (int axis = 0; axis < 3; ++axis) {
    const double core_m = extent.core.high_m[axis] - extent.core.low_m[axis];
    const double outer_m = extent.box.high_m[axis] - extent.box.low_m[axis] - core_m;
    shape[axis] = core_m / cell_m[axis] + outer_m / outer_cell_m(cell_m[axis], settings.pulse) +
                  2 * study_pml_cells + cells_in_growth;
  }
  const std::vector<double> planes_m = required_planes_m(settings);
  for (std::size_t plane = 1; plane < planes_m.size(); ++plane) {
    const double gap_m = planes_m[plane] - planes_m[plane - 1];
    shape[2] += cells_to_cover(gap_m, cell_m[2]) - gap_m / cell_m[2];
  }
  return shape;
}

Grid lay_out_grid(const FieldSettings& settings, const Extent& extent, const Vec3& cell_m) {
  // Rows are padded to whole vectors anyway, so the padding may as well be core.
  constexpr int row_multiple = 8;
  const double x_anchor_m = gap_edges(settings.antenna, cell_m[0]) % 2 == 0 ? 0 : cell_m[0] / 2;
  return {{sideways_axis(extent, 0, cell_m[0], x_anchor_m, row_multiple, settings.pulse),
           sideways_axis(extent, 1, cell_m[1], 0, 1, settings.pulse),
           upright_axis(settings, extent, cell_m[2])}};
}

}  // namespace endorange
