#include "mesh/extent.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "endorange/phantoms/placed_parts.hpp"
#include "endorange/support/vectors.hpp"
#include "mesh/mesh_rules.hpp"
#include "mesh/resolution.hpp"

namespace endorange {
namespace {

double longest_wave_m(const Scene& scene) { return speed_of_light_m_per_s / scene.pulse.band().low_hz; }

/// From the skin above the implant to the farthest receiver in the air, along the axes of `axes`.
double air_path_m(const Scene& scene, std::initializer_list<int> axes) {
  double longest_m = 0;
  for (const Receiver& receiver : scene.receivers) {
    for (const int axis : axes) {
      if (receiver.height_m >= 0)
        longest_m =
            std::max(longest_m, std::abs(receiver.position_m[axis] - scene.places.front().skin_m[axis]));
    }
  }
  return longest_m;
}

double side_margin_m(const Scene& scene, double highest_m) {
  double margin_m = mesh::shaped_margin_m + mesh::margin_per_height * highest_m;
  if (scene.is_flat) {
    margin_m = mesh::flat_margin_m;
    if (scene.body && !has_level_layers(scene)) margin_m += mesh::slanted_margin_per_height * highest_m;
  }
  margin_m = std::min(margin_m, mesh::widest_shaped_margin_m);
  return scene.solver.box_scale *
         scene.solver.margin_m.value_or(std::max({margin_m, longest_wave_m(scene) * mesh::side_margin_waves,
                                                  mesh::margin_per_path * air_path_m(scene, {0, 1, 2})}));
}

double side_margin_m(const Scene& scene) { return side_margin_m(scene, highest_receiver_m(scene)); }

double headroom_m(const Scene& scene) {
  return scene.solver.box_scale *
         std::max(mesh::least_clearance_m, longest_wave_m(scene) * mesh::headroom_waves);
}

double core_margin_m(const Scene& scene) {
  // A size that the case gives holds for the whole cone of rays to the skin.
  return std::min(side_margin_m(scene), scene.solver.cell_m
                                            ? mesh::flat_margin_m
                                            : std::clamp(longest_wave_m(scene) * mesh::core_margin_waves,
                                                         mesh::least_clearance_m, mesh::flat_margin_m));
}

Box around(const Vec3& centre_m, const Vec3& half_m = {}) {
  return {{centre_m[0] - half_m[0], centre_m[1] - half_m[1], centre_m[2] - half_m[2]},
          {centre_m[0] + half_m[0], centre_m[1] + half_m[1], centre_m[2] + half_m[2]}};
}

Vec3 receiving_half_size_m(const Scene& scene) {
  Box all;
  for (const PlacedAntenna& placed : scene.antennas)
    all = enclosing(all, around({}, antenna_half_size_m(placed.antenna)));
  return all.high_m;
}

/// Sideways only: the antenna and the receivers, and a margin around them.
Box footprint(const Scene& scene, double margin_m) {
  Box box = around({}, antenna_half_size_m(scene.implant));
  const Vec3 half_m = receiving_half_size_m(scene);
  for (const Receiver& receiver : scene.receivers) box = enclosing(box, around(receiver.position_m, half_m));
  return widened(box, margin_m);
}

double antenna_bottom_m(const Scene& scene) {
  return std::ranges::min(scene.places, {}, [](const ImplantPlace& place) { return place.feed_m[2]; })
             .feed_m[2] -
         antenna_half_size_m(scene.implant)[2];
}

/// What lies along a ray into the body.
struct Echoes {
  double fading_m = 0;    ///< From beyond, none would count.
  double farthest_m = 0;  ///< To the last interface before that.
};

Echoes echoes_along(const Scene& scene, const Vec3& from_m, const Vec3& direction, double most_m) {
  constexpr double step_m = 1 * millimetre;
  const double frequency_hz = scene.pulse.band().low_hz;
  const double db_per_step =
      2 * step_m * (2 * pi * frequency_hz / speed_of_light_m_per_s) * 20 / std::numbers::ln10;
  const Column ray = scene.body->line(from_m, direction, 0, most_m);
  Echoes echoes;
  TissueIndex last = tissue_at(ray, step_m / 2);
  for (double loss_db = 0;
       loss_db < mesh::negligible_echo_db * scene.solver.box_scale && echoes.fading_m < most_m;) {
    const TissueIndex tissue = tissue_at(ray, echoes.fading_m + step_m / 2);
    if (std::exchange(last, tissue) != tissue) echoes.farthest_m = echoes.fading_m;
    loss_db -= db_per_step * refractive_index(scene.body->tissues()[tissue], frequency_hz).imag();
    echoes.fading_m += step_m;
  }
  return echoes;
}

double farthest_echo_m(const Scene& scene) {
  if (scene.is_flat) return mesh::farthest_flat_echo_m * scene.solver.box_scale;
  // Cells that the case gives are all as high, so the box is then as it asks too.
  return (scene.solver.cell_m ? mesh::kept_below_m : mesh::farthest_shaped_echo_m) * scene.solver.box_scale;
}

/// Fields that are kept must be as good as those on the signal's way.
Box monitored_core(const Scene& scene, const Extent& extent) {
  Box core = extent.core;
  const auto add = [&](Box wanted) {
    for (int axis = 0; axis < 3; ++axis) {
      for (double* end_m : {&wanted.low_m[axis], &wanted.high_m[axis]})
        *end_m = std::clamp(*end_m, extent.tissue.low_m[axis], extent.tissue.high_m[axis]);
    }
    core = enclosing(core, wanted);
  };
  for (const ImplantPlace& place : scene.places) {
    if (scene.exposure.is_wanted())
      add(widened(around(place.feed_m, antenna_half_size_m(scene.implant)), mesh::ten_gram_cube_m / 2));
    for (const MonitorSettings& monitor : scene.monitors) {
      Box wanted = scene.frame.outer_bounds(extent.box);
      for (int axis = 0; axis < 3; ++axis) {
        if (monitor.normal_axis == axis) {
          wanted.low_m[axis] = wanted.high_m[axis] = scene.reported_m(place.feed_m)[axis];
        } else if (!monitor.spans_m[axis].empty()) {
          wanted.low_m[axis] = std::ranges::min(monitor.spans_m[axis]);
          wanted.high_m[axis] = std::ranges::max(monitor.spans_m[axis]);
        }
      }
      add(scene.frame.inverse().outer_bounds(wanted));
    }
  }
  return core;
}

double highest_tissue_m(const Body& body, const Box& box) {
  constexpr int samples = 100;
  double highest_m = 0;
  for (int j = 0; j <= samples; ++j) {
    for (int i = 0; i <= samples; ++i) {
      const Column column = body.column(std::lerp(box.low_m[0], box.high_m[0], 1.0 * i / samples),
                                        std::lerp(box.low_m[1], box.high_m[1], 1.0 * j / samples));
      highest_m = std::max(highest_m, skin_height_m(column).value_or(0));
    }
  }
  return highest_m;
}

Extent upright_extent(const Scene& scene) {
  Extent extent{widest_upright_box(scene), footprint(scene, core_margin_m(scene))};
  const double highest_m = highest_tissue_m(*scene.body, extent.box), antenna_m = antenna_bottom_m(scene);
  extent.core.low_m[2] = antenna_m - mesh::least_clearance_m / 2;
  extent.core.high_m[2] = highest_tissue_m(*scene.body, extent.core);

  double top_m = highest_m + std::max(2 * headroom_m(scene), scene.solver.box_scale * mesh::margin_per_path *
                                                                 air_path_m(scene, {0, 1}));
  for (const Receiver& receiver : scene.receivers)
    top_m = std::max(top_m, receiver.position_m[2] + headroom_m(scene));
  for (const auto& [antenna, feed_m] : scene.antennas) {
    top_m = std::max(top_m, PlacedParts(antenna, feed_m).bounds().high_m[2] +
                                scene.solver.box_scale * longest_wave_m(scene) * mesh::side_margin_waves);
  }
  extent.box.low_m[2] = upright_bottom_m(scene, std::ranges::max(scene.places, {}, &ImplantPlace::depth_m));
  extent.box.high_m[2] = top_m;
  extent.tissue = extent.box;
  extent.tissue.high_m[2] = highest_m;
  return extent;
}

/// Dipole and receivers count alike, so that they may change places on the same grid.
Extent general_extent(const Scene& scene) {
  const ImplantPlace& place = scene.places.front();
  std::vector<Receiver> ends = scene.receivers;
  ends.push_back({place.feed_m, -place.depth_m, {place.skin_m}});
  const bool reaches_air = std::ranges::any_of(ends, [](const Receiver& end) { return end.height_m >= 0; });
  Box all = around(place.feed_m, antenna_half_size_m(scene.implant));
  Box way = place.depth_m > 0 ? all : around(place.skin_m);
  for (const Receiver& end : ends) {
    all = enclosing(all, around(end.position_m));
    if (end.height_m < 0) way = enclosing(way, around(end.position_m));
    // A wave that leaves by the nearest skin and goes on in the air may be the strongest.
    if (reaches_air || -end.height_m < mesh::flat_margin_m) way = enclosing(way, around(end.skin.position_m));
  }
  Box box = widened(all, headroom_m(scene));
  for (const auto& [antenna, feed_m] : scene.antennas) {
    const Box bounds = PlacedParts(antenna, feed_m).bounds();
    if (scene.body->tissue(feed_m) != outside_air) way = enclosing(way, bounds);
    box = enclosing(
        box, widened(bounds, scene.solver.box_scale * longest_wave_m(scene) * mesh::side_margin_waves));
  }
  if (scene.whole_body) {
    // What radiates leaves by all the skin that is about as near as the nearest.
    Box core = widened(enclosing(way, widened(around(place.feed_m), place.depth_m)), core_margin_m(scene));
    const Box tissue =
        widened(enclosing(*scene.whole_body, around(place.feed_m, antenna_half_size_m(scene.implant))),
                mesh::least_clearance_m / 2);
    for (int axis = 0; axis < 3; ++axis) {
      core.low_m[axis] = std::max(core.low_m[axis], tissue.low_m[axis]);
      core.high_m[axis] = std::min(core.high_m[axis], tissue.high_m[axis]);
    }
    // A plane wave heats all of it.
    if (scene.plane_wave && scene.exposure.is_wanted()) core = tissue;
    return {enclosing(box, tissue), core, tissue};
  }
  const double highest_m = std::max(0.0, std::ranges::max(ends, {}, &Receiver::height_m).height_m);
  const double margin_m = side_margin_m(scene, highest_m);
  Box tissue = widened(way, std::max(scene.is_flat ? side_margin_m(scene, 0) : margin_m,
                                     scene.exposure.is_wanted() ? mesh::ten_gram_cube_m : 0));
  if (scene.is_flat && reaches_air) {
    // What high receivers add to the margin is for the skin that they see.
    const Eigen::Vector3d normal = as_vector(scene.receivers.front().skin.normal);
    const Vec3 half_m = as_vec3(margin_m * (1 - normal.array().square()).max(0).sqrt());
    for (const Receiver& end : ends) tissue = enclosing(tissue, around(end.skin.position_m, half_m));
  }
  for (const Receiver& end : ends) {
    const Eigen::Vector3d from_m = as_vector(end.position_m),
                          outwards_m = as_vector(end.skin.position_m) - from_m;
    if (end.height_m >= 0 || outwards_m.isZero()) continue;
    for (const double side : {-1, 1}) {
      const Eigen::Vector3d direction = side * outwards_m.normalized();
      const Echoes echoes = echoes_along(scene, end.position_m, as_vec3(direction), farthest_echo_m(scene));
      tissue = enclosing(
          tissue, widened(around(as_vec3(from_m + echoes.farthest_m * direction)), mesh::least_clearance_m));
    }
  }
  return {enclosing(box, tissue), widened(way, core_margin_m(scene)), tissue};
}

}  // namespace

Box centred(Box box, int axis) {
  box.high_m[axis] = std::max(box.high_m[axis], -box.low_m[axis]);
  box.low_m[axis] = -box.high_m[axis];
  return box;
}

Box widest_upright_box(const Scene& scene) {
  Box box = footprint(scene, side_margin_m(scene));
  box.low_m[2] =
      antenna_bottom_m(scene) -
      std::max(scene.is_flat ? mesh::kept_below_m * scene.solver.box_scale : farthest_echo_m(scene),
               side_margin_m(scene));
  box.high_m[2] = mesh::least_clearance_m;
  return box;
}

double upright_bottom_m(const Scene& scene, const ImplantPlace& place) {
  const double antenna_m = place.feed_m[2] - antenna_half_size_m(scene.implant)[2];
  const Echoes echoes = echoes_along(scene, {0, 0, antenna_m}, {0, 0, -1}, farthest_echo_m(scene));
  const double kept_m = std::max(mesh::kept_below_m * scene.solver.box_scale, side_margin_m(scene));
  double below_m = std::max(std::min(echoes.fading_m, kept_m), mesh::least_clearance_m);
  if (echoes.fading_m > kept_m && !(scene.solver.cell_m && !scene.is_flat))
    below_m = std::max(below_m, echoes.farthest_m + mesh::least_clearance_m);
  double bottom_m = antenna_m - below_m;
  if (scene.exposure.is_wanted())
    bottom_m = std::min(bottom_m, antenna_m - std::min(mesh::ten_gram_cube_m, kept_m));
  for (const Receiver& receiver : scene.receivers)
    bottom_m = std::min(bottom_m, receiver.skin.position_m[2] - mesh::least_clearance_m);
  return bottom_m;
}

double widest_margin_m(const Scene& scene) {
  return std::max(side_margin_m(scene, HUGE_VAL), mesh::kept_below_m * scene.solver.box_scale) +
         std::max(std::ranges::max(antenna_half_size_m(scene.implant)),
                  std::ranges::max(receiving_half_size_m(scene)));
}

Box simulated_box(const Scene& scene) { return scene.frame.outer_bounds(choose_extent(scene).box); }

Extent choose_extent(const Scene& scene) {
  Extent extent = scene.is_upright ? upright_extent(scene) : general_extent(scene);
  extent.core = monitored_core(scene, extent);
  if (!scene.surface.points_m.empty()) extent.box = enclosing(extent.box, scene.surface.box);
  return extent;
}

}  // namespace endorange
