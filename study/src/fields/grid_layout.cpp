#include "fields/grid_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"

namespace endorange {
namespace {

constexpr double air_cell_growth = 1.15;
constexpr int fine_cells_above_tissue = 3;

int cells_to_cover(double length_m, double cell_m) {
  return static_cast<int>(std::ceil(length_m / cell_m - 1e-6));
}

/// A multiple of the cell in tissue, so that the error still falls as its square.
double air_cell_m(double cell_z_m, const Pulse& pulse) {
  constexpr double most_times_larger = 3, least_cells_per_wavelength = 20;
  const double wave_limit_m = speed_of_light_m_per_s / pulse.band().high_hz / least_cells_per_wavelength;
  return std::clamp(wave_limit_m, cell_z_m, most_times_larger * cell_z_m);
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

/// Uniform, with a node at `anchor_m`, and a multiple of `multiple` cells.
GridAxis sideways_axis(double low_m, double high_m, double cell_m, double anchor_m, int multiple) {
  const int below = cells_to_cover(anchor_m - low_m, cell_m) + study_pml_cells;
  const int needed = below + cells_to_cover(high_m - anchor_m, cell_m) + study_pml_cells;
  const int spare = (multiple - needed % multiple) % multiple;
  const int first = -below - spare / 2;
  return GridAxis::uniform(anchor_m + first * cell_m, cell_m, needed + spare);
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
  double width_m = cell_m;
  while (nodes_m.back() < extent.box.high_m[2]) {
    if (nodes_m.back() > extent.highest_tissue_m + fine_cells_above_tissue * cell_m) {
      width_m = std::min(width_m * air_cell_growth, air_cell_m(cell_m, settings.pulse));
    }
    nodes_m.push_back(nodes_m.back() + width_m);
  }
  for (int cell = 0; cell < study_pml_cells; ++cell) nodes_m.push_back(nodes_m.back() + width_m);
  return {nodes_m};
}

}  // namespace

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

std::array<double, 3> estimate_grid_shape(const Extent& extent, const Vec3& cell_m, const Pulse& pulse) {
  const Box& box = extent.box;
  const double upright = (extent.highest_tissue_m - box.low_m[2]) / cell_m[2] +
                         (box.high_m[2] - extent.highest_tissue_m) / air_cell_m(cell_m[2], pulse);
  return {(box.high_m[0] - box.low_m[0]) / cell_m[0] + 2 * study_pml_cells,
          (box.high_m[1] - box.low_m[1]) / cell_m[1] + 2 * study_pml_cells, upright + 2 * study_pml_cells};
}

Grid lay_out_grid(const FieldSettings& settings, const Extent& extent, const Vec3& cell_m) {
  // Rows are padded to whole vectors anyway, so the padding may as well be body.
  constexpr int row_multiple = 8;
  const Box& box = extent.box;
  const double x_anchor_m = gap_edges(settings.antenna, cell_m[0]) % 2 == 0 ? 0 : cell_m[0] / 2;
  return {{sideways_axis(box.low_m[0], box.high_m[0], cell_m[0], x_anchor_m, row_multiple),
           sideways_axis(box.low_m[1], box.high_m[1], cell_m[1], 0, 1),
           upright_axis(settings, extent, cell_m[2])}};
}

}  // namespace endorange
