#include "maps/sending_scene.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/support/vectors.hpp"
#include "mesh/mesh_rules.hpp"
#include "scene/site.hpp"

namespace endorange {
namespace {

/// At the region's ends along each axis of the grid. They make the box take it in, and tell when the pulse
/// has passed. Each is its own skin, so that the box need not reach to the real one.
std::vector<Receiver> region_probes(const Pose& frame, std::span<const Vec3> points_m, const Vec3& centre_m,
                                    const Vec3& source_m) {
  std::vector<Vec3> ends_m;
  for (const Vec3& axis : frame.axes) {
    // Of the points in a flat face, the one in its middle.
    const auto reach_m = [&](const Vec3& point_m, double sign) {
      const Eigen::Vector3d out_m = as_vector(point_m) - as_vector(centre_m);
      return sign * out_m.dot(as_vector(axis)) - 1e-3 * out_m.norm();
    };
    for (const double sign : {-1, 1})
      ends_m.push_back(frame.inner_point(
          std::ranges::max(points_m, {}, [&](const Vec3& point_m) { return reach_m(point_m, sign); })));
  }
  const auto distance_m = [&](const Vec3& end_m) { return (as_vector(end_m) - as_vector(source_m)).norm(); };
  // One that is near the source would ask for fine cells, and is within the source's own margin.
  const double nearest_m =
      std::min(mesh::flat_margin_m, distance_m(std::ranges::max(ends_m, {}, distance_m)));
  std::vector<Receiver> probes;
  for (const Vec3& end_m : ends_m) {
    if (distance_m(end_m) >= nearest_m) probes.push_back({end_m, -body_reach_m, {end_m}});
  }
  return probes;
}

}  // namespace

std::vector<Scene> scenes_for_maps(FieldSettings settings, const std::optional<Box>& bounds) {
  if (bounds) {
    settings.position_m = as_vec3((as_vector(bounds->low_m) + as_vector(bounds->high_m)) / 2);
    settings.depths_m.clear();
  }
  settings.direction.reset();
  settings.antenna = {.kind = AntennaKind::point_dipole, .disc = {}};
  settings.allow_outside_body = true;
  settings.monitors.clear();
  settings.exposure = {};
  settings.radiation_hz.clear();
  std::vector<Fault> faults;
  std::vector<Scene> scenes = resolve_scenes(settings, faults, bounds);
  throw_if_any(std::move(faults));
  return scenes;
}

Scene sending_scene(Scene scene, std::size_t receiver, const Vec3& direction, std::span<const Vec3> points_m,
                    const Vec3& centre_m) {
  // Runs end by the weakest probe, which is far below the strongest, and a map needs 1 % where traces get 0.1
  // %.
  constexpr double spared_decay_db = 15;
  const Receiver sender = scene.receivers[receiver];
  scene.implant = pointed(scene.implant, direction);
  scene.places = {{sender.position_m, -sender.height_m, sender.skin.position_m}};
  scene.receivers = region_probes(scene.frame, points_m, centre_m, sender.position_m);
  scene.is_upright = false;
  scene.heights = 0;
  scene.solver.symmetry = false;
  scene.solver.decay_db -= spared_decay_db;
  return scene;
}

std::shared_ptr<PointMonitor> monitor_at(std::vector<Vec3> points_m,
                                         const std::vector<double>& frequencies_hz, Digest described,
                                         std::function<void(const Hdf5Archive&)> describe) {
  for (const Vec3& point_m : points_m) {
    for (const double part_m : point_m) described.add(std::llround(part_m * 1e8));
  }
  for (const double frequency_hz : frequencies_hz) described.add(std::llround(frequency_hz));
  return std::make_shared<PointMonitor>(
      PointMonitor{std::move(points_m), frequencies_hz, std::move(describe), described.hex()});
}

Tissue commonest_tissue_at(const Scene& scene, std::span<const Vec3> points_m) {
  std::vector<std::size_t> counts(scene.body->tissues().size());
  for (const Vec3& point_m : points_m) ++counts[scene.body->tissue(scene.frame.inner_point(point_m))];
  return scene.body->tissues()[std::ranges::max_element(counts) - counts.begin()];
}

double shortest_wave_m(const Scene& scene) {
  const double top_hz = scene.pulse.band().high_hz;
  double shortest_m = HUGE_VAL;
  for (const Tissue& tissue : scene.body->tissues())
    shortest_m = std::min(shortest_m, speed_of_light_m_per_s / top_hz /
                                          std::sqrt(relative_permittivity(tissue, top_hz)).real());
  return shortest_m;
}

}  // namespace endorange
