#include "monitors/point_fields.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "endorange/phantoms/point_dipole.hpp"
#include "endorange/simulation/pulse_shaping.hpp"
#include "endorange/solver/stencil.hpp"
#include "endorange/support/hdf5_archive.hpp"
#include "endorange/support/parallel.hpp"
#include "monitors/source_spectrum.hpp"

namespace endorange {
namespace {

/// No weight of an interpolation lies farther than this from the nearest node.
constexpr int point_reach_cells = 5;

bool is_within(const Box& box, const Vec3& point_m) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
    return box.low_m[axis] <= point_m[axis] && point_m[axis] <= box.high_m[axis];
  });
}

/// By row, component, cell and kernel, so that a point takes all its kernels from one place.
std::vector<float> with_kernels_last(const FieldMonitor& monitor, const std::vector<float>& plane) {
  const std::size_t kernels = monitor.kernels.size(), cells = monitor.cells.size(0);
  std::vector<float> turned(plane.size());
  for (std::size_t line = 0; line < plane.size(); line += kernels * cells) {
    for (std::size_t kernel = 0; kernel < kernels; ++kernel) {
      for (std::size_t cell = 0; cell < cells; ++cell)
        turned[line + cell * kernels + kernel] = plane[line + kernel * cells + cell];
    }
  }
  return turned;
}

/// With the weights by which a dipole there would be spread, so that the two are reciprocal.
void gather_point(const MonitorPlan& plan, const FieldMonitor& monitor,
                  const std::map<int, std::vector<float>>& planes, const Vec3& point_m,
                  std::span<const Complex> drives, std::span<float> fields) {
  const std::size_t kernels = monitor.kernels.size();
  const bool keeps_to_medium =
      plan.grid.has_four_point_differences() && plan.scene_body->tissue(point_m) != outside_air;
  const Probe probe{point_m, keeps_to_medium
                                 ? surroundings_of(*plan.scene_body, plan.grid, point_m,
                                                   simulated_pulse(plan.pulse), plan.points->are_dipoles)
                                 : Surroundings{}};
  std::vector<float> sums(kernels);
  for (int component = 0; component < 3; ++component) {
    std::ranges::fill(sums, 0);
    const float* plane = nullptr;
    int plane_k = -1;
    for (const WeightedPoint& edge : interpolation_stencil(plan.grid, Field::e, component, probe)) {
      const auto [i, j, k] = edge.point.cell;
      if (std::exchange(plane_k, k) != k) plane = planes.at(k).data();
      const float* const values =
          plane + monitor.row_at(j, component, 0) + kernels * (i - monitor.cells.first[0]);
      const auto weight = static_cast<float>(edge.weight);
#pragma omp simd
      for (std::size_t kernel = 0; kernel < kernels; ++kernel) sums[kernel] += weight * values[kernel];
    }
    for (std::size_t at = 0; at < fields.size() / 2; ++at) {
      const Complex field = plan.frame.axes[component][at % 3] *
                            Complex{sums[at / 3 * 2], sums[at / 3 * 2 + 1]} * drives[at / 3];
      fields[2 * at] += static_cast<float>(field.real());
      fields[2 * at + 1] += static_cast<float>(field.imag());
    }
  }
}

}  // namespace

CellBox cells_around_points(const MonitorPlan& plan) {
  const Vec3 first_m = plan.frame.inner_point(plan.points->points_m.front());
  Box all{first_m, first_m};
  for (const Vec3& point_m : plan.points->points_m) {
    const Vec3 inner_m = plan.frame.inner_point(point_m);
    all = enclosing(all, {inner_m, inner_m});
  }
  CellBox cells;
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = plan.grid.axes[axis];
    cells.first[axis] = std::max(0, along.nearest_node(all.low_m[axis]) - point_reach_cells);
    cells.end[axis] = std::min(along.cells(), along.nearest_node(all.high_m[axis]) + point_reach_cells + 1);
  }
  return cells;
}

void store_point_fields(const Simulation& simulation, const MonitorPlan& plan, Hdf5File* file) {
  const PointMonitor& wanted = *plan.points;
  const std::vector<FieldMonitor> monitors = plan.solver_monitors();
  const FieldMonitor& monitor = monitors.back();
  std::vector<Complex> drives;
  drives.reserve(wanted.frequencies_hz.size());
  for (const double frequency_hz : wanted.frequencies_hz)
    drives.push_back(1.0 / drive_at(simulation.traces(), frequency_hz, plan.kernels.fourier_unit_s()).source);
  std::map<int, std::vector<std::size_t>> points_by_last_plane;
  for (std::size_t point = 0; file != nullptr && point < wanted.points_m.size(); ++point) {
    const Vec3 inner_m = plan.frame.inner_point(wanted.points_m[point]);
    if (!is_within(plan.box, inner_m)) continue;
    points_by_last_plane[std::min(plan.grid.axes[2].nearest_node(inner_m[2]) + point_reach_cells,
                                  monitor.cells.end[2] - 1)]
        .push_back(point);
  }

  const std::size_t values = 6 * drives.size();
  std::vector<float> fields(file != nullptr ? values * wanted.points_m.size() : 0);
  std::map<int, std::vector<float>> planes;
  for (int k = monitor.cells.first[2]; k < monitor.cells.end[2]; ++k) {
    planes[k] = with_kernels_last(monitor, simulation.monitor_plane(monitors.size() - 1, k));
    planes.erase(k - 2 * point_reach_cells - 1);
    const std::vector<std::size_t>& ready = points_by_last_plane[k];
    parallel_for(ready.size(), [&](std::size_t i) {
      gather_point(plan, monitor, planes, plan.frame.inner_point(wanted.points_m[ready[i]]), drives,
                   std::span(fields).subspan(values * ready[i], values));
    });
  }
  if (file == nullptr) return;
  const Hdf5Archive group = Hdf5Archive(*file, Hdf5File::Mode::create).at(point_fields_group);
  group.list("E", fields, "V/m", {wanted.points_m.size(), drives.size(), 3, 2});
  if (wanted.describe) wanted.describe(group);
}

}  // namespace endorange
