#include "mesh/grid_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "endorange/phantoms/flat_layers.hpp"
#include "endorange/phantoms/implant.hpp"
#include "endorange/phantoms/strips.hpp"
#include "endorange/support/parallel.hpp"
#include "mesh/custom_antennas.hpp"

namespace endorange {
namespace {

bool has_metal(const Antenna& antenna) { return antenna.kind != AntennaKind::point_dipole; }

/// For all axes but that along which an upright scene's signal goes.
AxisPlan plain_plan(const Scene& scene, const Extent& extent, const Resolution& cells, int axis) {
  // A custom antenna asks for fine cells part by part.
  const bool is_custom = scene.implant.kind == AntennaKind::custom;
  const double half_m =
      (is_custom ? 0 : antenna_half_size_m(scene.implant)[axis]) + cells.pocket_m + mesh::feed_surroundings_m;
  const double feed_m = scene.places.front().feed_m[axis];
  AxisPlan plan{.zones = {{extent.core.low_m[axis], extent.core.high_m[axis], cells.core_m[axis]},
                          {extent.tissue.low_m[axis], extent.tissue.high_m[axis], cells.outer_m[axis]}},
                .planes_m = antenna_planes_m(scene.implant, axis),
                .multiple = axis == 0 ? mesh::row_multiple : 1};
  if (cells.distant_m > cells.outer_m[axis]) {
    const double reach_m =
        scene.solver.box_scale * mesh::distant_waves * speed_of_light_m_per_s / scene.pulse.band().high_hz;
    Zone& outer = plan.zones.back();
    const Zone distant{outer.low_m, outer.high_m, cells.distant_m};
    outer.low_m = std::max(outer.low_m, extent.core.low_m[axis] - reach_m);
    outer.high_m = std::min(outer.high_m, extent.core.high_m[axis] + reach_m);
    plan.zones.push_back(distant);
  }
  for (double& plane_m : plan.planes_m) plane_m += feed_m;
  if (scene.is_upright || !plan.planes_m.empty() || cells.pocket_m > 0)
    plan.zones.insert(plan.zones.begin(),
                      {feed_m - half_m, feed_m + half_m, cells.feed_m[axis], has_metal(scene.implant)});
  if (!scene.is_upright)
    plan.zones.push_back(
        {extent.box.low_m[axis], extent.box.high_m[axis], std::max(cells.air_m, cells.outer_m[axis])});
  if (scene.is_upright && !scene.surface.points_m.empty())
    plan.zones.push_back({extent.box.low_m[axis], extent.box.high_m[axis], scene.surface.cell_m});
  if (plan.planes_m.empty())
    plan.planes_m.push_back(std::clamp(0.0, extent.box.low_m[axis], extent.core.high_m[axis]));
  return plan;
}

AxisPlan upright_plan(const Scene& scene, const Extent& extent, const Resolution& cells) {
  const double feed_m = antenna_half_size_m(scene.implant)[2] + mesh::feed_surroundings_m;
  const auto [shallowest, deepest] = std::ranges::minmax(scene.places, {}, &ImplantPlace::depth_m);
  std::vector<double> planes_m{0};
  for (const ImplantPlace& place : scene.places) {
    for (const double plane_m : antenna_planes_m(scene.implant, 2))
      planes_m.push_back(plane_m + place.feed_m[2]);
  }
  std::ranges::sort(planes_m);
  const auto is_same = [](double low_m, double high_m) { return high_m - low_m < 1e-12; };
  planes_m.erase(std::unique(planes_m.begin(), planes_m.end(), is_same), planes_m.end());
  return {.zones = {{deepest.feed_m[2] - feed_m, shallowest.feed_m[2] + feed_m, cells.feed_m[2],
                     has_metal(scene.implant) && scene.places.size() == 1},
                    {extent.core.low_m[2],
                     extent.core.high_m[2] + mesh::fine_cells_above_skin * cells.core_m[2], cells.core_m[2]},
                    {extent.box.low_m[2], extent.tissue.high_m[2], cells.outer_m[2]},
                    {0, extent.box.high_m[2], cells.air_m}},
          .planes_m = planes_m};
}

void plan_four_points(const Scene& scene, const Resolution& cells, int axis, AxisPlan& plan) {
  constexpr double reach_cells = 3;  // Of a probe, which must stay out of the PML.
  plan.wavenumber_per_m = 2 * pi / cells.shortest_wave_m;
  plan.largest_in_tissue_m = cells.outer_m[axis];
  std::vector<double> points_m{scene.places.front().feed_m[axis]};
  points_m.reserve(1 + scene.receivers.size());
  for (const Receiver& receiver : scene.receivers) points_m.push_back(receiver.position_m[axis]);
  for (const double at_m : points_m) {
    plan.low_m = std::min(plan.low_m, at_m - reach_cells * wanted_cell_m(plan, at_m));
    plan.high_m = std::max(plan.high_m, at_m + reach_cells * wanted_cell_m(plan, at_m));
  }
}

void check_plane_spacing(const std::vector<double>& planes_m, double cell_m, std::vector<Fault>& faults) {
  const double closest_m = cell_m / 5;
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

AxisPlan mirrored(AxisPlan plan, Mirror mirror) {
  plan.mirror = mirror;
  plan.high_m = std::max(plan.high_m, -plan.low_m);
  for (Zone& zone : plan.zones) {
    zone.high_m = std::max(zone.high_m, -zone.low_m);
    zone.low_m = -zone.high_m;
  }
  return plan;
}

/// The mirror must be on a node, or in the middle of a cell.
GridAxis lay_out_half(AxisPlan plan) {
  GridAxis half = lay_out_axis(plan);
  if (half.nodes_m[0] == 0 || std::abs(half.centre_m(0)) < 1e-12) return half;
  plan.planes_m.insert(std::ranges::lower_bound(plan.planes_m, 0.0), 0);
  return lay_out_axis(plan);
}

Mirror mirror_of_antennas(const Scene& scene, int axis) {
  const Mirror mirror = antenna_mirror(scene.implant, axis);
  const bool agree = scene.places.front().feed_m[axis] == 0 &&
                     std::ranges::all_of(scene.antennas, [&](const PlacedAntenna& other) {
                       return other.feed_m[axis] == 0 && antenna_mirror(other.antenna, axis) == mirror;
                     });
  return agree ? mirror : Mirror::none;
}

/// Where MediaSampler looks at the body.
std::vector<double> sampled_places_m(const GridAxis& axis) {
  // Off the exact place by a hair, so that a point on a voxel's face falls outwards on both sides.
  constexpr double hair = 1 + 1e-9;
  std::vector<double> places_m = Strips(axis).middles_m();
  for (double& place_m : places_m) place_m *= hair;
  return places_m;
}

bool is_own_image(const Body& body, int axis, const GridAxis& along, const GridAxis& across) {
  const auto column = [&](double along_m, double across_m) {
    return axis == 0 ? body.column(along_m, across_m) : body.column(across_m, along_m);
  };
  const std::vector<double> along_m = sampled_places_m(along), across_places_m = sampled_places_m(across);
  std::atomic<bool> differs = false;
  parallel_for(along_m.size(), [&](std::size_t place) {
    const auto is_alike = [&](double across_m) {
      return are_alike(column(along_m[place], across_m), column(-along_m[place], across_m));
    };
    if (!differs && !std::ranges::all_of(across_places_m, is_alike)) differs = true;
  });
  return !differs;
}

}  // namespace

GridPlan plan_grid(const Scene& scene, const Extent& extent, const Resolution& resolution,
                   std::vector<Fault>& faults) {
  GridPlan plan{
      plain_plan(scene, extent, resolution, 0), plain_plan(scene, extent, resolution, 1),
      scene.is_upright ? upright_plan(scene, extent, resolution) : plain_plan(scene, extent, resolution, 2)};
  for (int axis = 0; axis < 3; ++axis) {
    plan[axis].low_m = extent.box.low_m[axis];
    plan[axis].high_m = extent.box.high_m[axis];
    plan[axis].growth = resolution.growth;
    plan[axis].pml_cells = resolution.pml_cells;
    if (resolution.four_points) plan_four_points(scene, resolution, axis, plan[axis]);
  }
  check_plane_spacing(plan[2].planes_m, resolution.feed_m[2], faults);
  refine_for_custom_antennas(scene, resolution, plan);
  return plan;
}

Grid lay_out_grid(const GridPlan& plan, const Scene& scene) {
  Grid grid{{lay_out_axis(plan[0]), lay_out_axis(plan[1]), lay_out_axis(plan[2])}};
  for (int axis = 0; axis < 2 && scene.solver.symmetry; ++axis) {
    const Mirror mirror = mirror_of_antennas(scene, axis);
    if (mirror == Mirror::none) continue;
    const GridAxis half = lay_out_half(mirrored(plan[axis], mirror));
    if ((scene.is_flat && scene.is_upright) || is_own_image(*scene.body, axis, half, grid.axes[1 - axis]))
      grid.axes[axis] = half;
  }
  return grid;
}

Grid ending_at(Grid grid, AxisPlan z_plan, const Scene& scene, const ImplantPlace& place, double bottom_m) {
  const std::vector<double>& nodes_m = grid.axes[2].nodes_m;
  const double fine_m = place.feed_m[2] - antenna_half_size_m(scene.implant)[2] - mesh::least_clearance_m / 2;
  const auto last_fine = std::ranges::lower_bound(nodes_m, fine_m) - 1;
  if (last_fine - nodes_m.begin() <= z_plan.pml_cells) return grid;
  for (Zone& zone : z_plan.zones) {
    if (zone.low_m > z_plan.low_m + mesh::least_clearance_m / 4)
      zone.low_m = std::max(zone.low_m, std::min(fine_m, zone.high_m));
  }
  z_plan.low_m = std::min(bottom_m, fine_m - 3 * wanted_cell_m(z_plan, fine_m));
  z_plan.planes_m.assign(last_fine, nodes_m.end() - z_plan.pml_cells);
  GridAxis shorter = lay_out_axis(z_plan, /*fills_between_planes=*/false);
  if (shorter.cells() < grid.axes[2].cells()) grid.axes[2] = std::move(shorter);
  return grid;
}

Grid grid_of_run(Grid grid, const Scene& scene, const ImplantPlace& place) {
  GridAxis& z = grid.axes[2];
  if (z.outer_weights.empty() || scene.places.size() == 1 || !has_metal(scene.implant)) return grid;
  const double half_m = antenna_half_size_m(scene.implant)[2] + mesh::feed_surroundings_m;
  std::fill(z.outer_weights.begin() + z.nearest_node(place.feed_m[2] - half_m) - 1,
            z.outer_weights.begin() + z.nearest_node(place.feed_m[2] + half_m) + 2, 0);
  return grid;
}

Box with_images(Box box, const Grid& grid) {
  for (int axis = 0; axis < 2; ++axis) {
    if (grid.axes[axis].mirror != Mirror::none) box = centred(box, axis);
  }
  return box;
}

}  // namespace endorange
