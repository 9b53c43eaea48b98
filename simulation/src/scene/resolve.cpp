// From a case's settings to scenes. All is placed in the frame of the body's site, and then moved into the
// grid's.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "endorange/phantoms/flat_layers.hpp"
#include "endorange/phantoms/placed_parts.hpp"
#include "endorange/simulation/scene.hpp"
#include "endorange/support/vectors.hpp"
#include "mesh/extent.hpp"
#include "mesh/surfaces.hpp"
#include "scene/site.hpp"

namespace endorange {
namespace {

/// The antenna's own axes, in the order and with the signs that are nearest to the site's.
std::array<Vec3, 3> grid_axes(const Antenna& antenna) {
  if (antenna.kind == AntennaKind::point_dipole) return Pose{}.axes;
  std::array<Vec3, 3> own = antenna_axes(antenna);
  const auto take_nearest = [&own](int axis) {
    Vec3& nearest =
        *std::ranges::max_element(own, {}, [axis](const Vec3& each) { return std::abs(each[axis]); });
    return as_vec3(std::copysign(1.0, nearest[axis]) * as_vector(std::exchange(nearest, {})));
  };
  const Vec3 z = take_nearest(2), x = take_nearest(0);
  if (z[2] > 1 - 1e-12)
    return x[0] > 1 - 1e-12 ? Pose{}.axes : std::array{x, Vec3{-x[1], x[0], 0}, Vec3{0, 0, 1}};
  return {x, as_vec3(as_vector(z).cross(as_vector(x))), z};
}

/// Without a body, and with the skin taken as level.
Scene sketch(const FieldSettings& settings, const Site& site) {
  Scene scene{.body = nullptr,
              .is_flat = std::holds_alternative<LayerSettings>(site.body),
              .is_upright = true,
              .implant = implant_in_site(settings, site),
              .pulse = settings.pulse,
              .solver = settings.solver,
              .monitors = settings.monitors,
              .exposure = settings.exposure};
  for (const Vec3& feed_m : site.feeds_m)
    scene.places.push_back({feed_m, -feed_m[2], {feed_m[0], feed_m[1], 0}});
  if (settings.receiving_antenna) scene.antennas.push_back({settings.receiving_antenna->antenna});
  if (settings.is_by_depth_and_height()) {
    scene.heights = settings.receivers.heights_m.size();
  } else {
    scene.frame = site.pose;
    as_vector(site.pose.axes[1]).cwiseAbs().maxCoeff(&scene.picture_axis);
  }
  if (settings.receivers.is_by_points()) return scene;
  for (const auto& [x_m, y_m] : settings.receivers.offsets_m) {
    for (const double height_m : settings.receivers.heights_m) {
      const Vec3 skin_m{site.feeds_m[0][0] + x_m, site.feeds_m[0][1] + y_m, 0};
      scene.receivers.push_back({{skin_m[0], skin_m[1], height_m}, height_m, {skin_m}});
    }
  }
  return scene;
}

/// As much of the body as the simulation could need, in the site's frame.
Box body_region(const FieldSettings& settings, const Site& site, Scene sketched,
                const std::optional<Box>& wanted) {
  if (settings.needs_whole_body()) return whole_body_region(settings, site);
  if (const double reach_m = std::min(aperture_reach_m(sketched), body_reach_m); reach_m > 0)
    sketched.solver.margin_m = std::max(reach_m, sketched.solver.margin_m.value_or(0));
  const Pose turn{.axes = grid_axes(sketched.implant)};
  const Vec3& feed_m = site.feeds_m.front();
  const bool by_points = settings.receivers.is_by_points();
  // Centred, so that a symmetric body is still so after it is cut out.
  if (!by_points && turn == Pose{} && feed_m[0] == 0 && feed_m[1] == 0)
    return centred(centred(widest_upright_box(sketched), 0), 1);

  Box reach = by_points ? reach_of_points(settings.receivers, site) : Box{feed_m, feed_m};
  if (wanted) reach = enclosing(reach, site.pose.inverse().outer_bounds(*wanted));
  for (const ImplantPlace& place : sketched.places)
    reach = enclosing(enclosing(reach, {place.feed_m, place.feed_m}), {place.skin_m, place.skin_m});
  for (const Receiver& receiver : sketched.receivers)
    reach = enclosing(reach, {receiver.skin.position_m, receiver.skin.position_m});
  for (int axis = 0; axis < 3; ++axis) {
    reach.low_m[axis] = std::max(reach.low_m[axis], site.feeds_m.back()[axis] - body_reach_m);
    reach.high_m[axis] = std::min(reach.high_m[axis], feed_m[axis] + body_reach_m);
  }
  return turn.outer_bounds(widened(turn.inverse().outer_bounds(reach), widest_margin_m(sketched)));
}

/// Takes the receivers' heights from the skin straight below them, if they all face the way that the site
/// does.
bool stand_upright(const Body& body, std::vector<Receiver>& receivers) {
  std::vector<Receiver> upright = receivers;
  for (Receiver& receiver : upright) {
    const auto [x_m, y_m, z_m] = receiver.position_m;
    const std::optional<double> skin_m = skin_height_m(body.column(x_m, y_m));
    if (!skin_m || z_m < *skin_m || receiver.skin.normal[2] < std::cos(30 * degree)) return false;
    receiver.height_m = z_m - *skin_m;
    receiver.skin = {{x_m, y_m, *skin_m}};
  }
  receivers = std::move(upright);
  return true;
}

/// Each stands in the frame of the skin at its receiver, turned so that its x is the receiver's direction.
std::vector<PlacedAntenna> antennas_at_receivers(const Antenna& antenna,
                                                 const std::vector<Receiver>& receivers, const Site& site) {
  std::vector<PlacedAntenna> antennas;
  antennas.reserve(receivers.size());
  for (const Receiver& receiver : receivers) {
    Pose stand{.axes = receiver.height_m < 0 ? Pose{}.axes : skin_axes(receiver.skin.normal, site.up)};
    if (receiver.direction != Vec3{}) {
      const auto [across, out, along] = skin_axes(receiver.direction, stand.axes[2]);
      stand.axes = {along, across, out};
    }
    antennas.push_back(
        {with_axes(antenna, stand.outer_pose({.axes = antenna_axes(antenna)}).axes), receiver.position_m});
  }
  return antennas;
}

void place_in_body(const FieldSettings& settings, const Site& site, Scene& scene,
                   std::vector<Fault>& faults) {
  const Body& body = *scene.body;
  ImplantPlace& first = scene.places.front();
  if (settings.position_m) {
    const std::optional<double> skin_m = skin_height_m(body.column(first.feed_m[0], first.feed_m[1]));
    first.skin_m[2] = skin_m.value_or(0);
    first.depth_m = first.skin_m[2] - first.feed_m[2];
    scene.is_upright = skin_m && body.tissue(first.feed_m) != outside_air;
  }
  if (settings.receivers.is_by_points()) {
    scene.receivers = receivers_by_points(settings.receivers, site, body, faults);
    scene.is_upright = scene.is_upright && stand_upright(body, scene.receivers);
  } else {
    scene.receivers = receivers_by_height(settings.receivers, body, first.skin_m, faults);
  }
  if (settings.position_m && !scene.is_upright)
    first = under_nearest_skin(body, first.feed_m).value_or(first);
  if (scene.antennas.empty()) return;
  if (settings.receivers.is_by_points() || scene.receivers.empty()) {
    scene.antennas = antennas_at_receivers(settings.receiving_antenna->antenna, scene.receivers, site);
  } else {
    scene.antennas.front().feed_m = scene.receivers.front().position_m;
  }
}

void check_implant_is_inside(const FieldSettings& settings, const Scene& scene, std::vector<Fault>& faults) {
  for (const ImplantPlace& place : scene.places) {
    const auto exposed_m = ImplantedBody(*scene.body, scene.implant, place.feed_m).exposed_point_m();
    if (!exposed_m) continue;
    const std::string point = point_in_mm(scene.reported_m(*exposed_m));
    if (settings.position_m) {
      faults.push_back({"implant.position_mm",
                        fmt::format("the implant is outside the body: {} is in the air", point),
                        "give a point in the body's own frame, which `endorange phantom` draws, or set "
                        "implant.allow_outside_body = true"});
    } else {
      faults.push_back({"implant.depth_mm",
                        fmt::format("at {:g} mm the implant is outside the body: {} is in the air",
                                    place.depth_m / millimetre, point),
                        "use depths at which the whole antenna is under the skin"});
    }
    return;
  }
}

void check_points_avoid_feeds(const ReceiverSettings& settings, const Site& site,
                              std::vector<Fault>& faults) {
  if (settings.points_on_skin) return;
  for (const Vec3& point_m : settings.points_m) {
    const Eigen::Vector3d in_site_m = as_vector(site.pose.inner_point(point_m));
    if (std::ranges::any_of(site.feeds_m, [&](const Vec3& feed_m) {
          return (as_vector(feed_m) - in_site_m).norm() < millimetre;
        })) {
      faults.push_back({"receivers.points_mm",
                        fmt::format("{} is within 1 mm of the implant's feed", point_in_mm(point_m)),
                        "move it farther away"});
    }
  }
}

/// Each lies on the side of the skin that its port does, and clear of the others.
void check_receiving_antennas(const FieldSettings& settings, const Scene& scene, std::vector<Fault>& faults) {
  const char* const key =
      settings.receivers.is_by_points() ? "receiving_antenna.antenna" : "receiving_antenna.height_mm";
  std::vector<PlacedParts> placed;
  if (scene.implant.kind == AntennaKind::custom)
    placed.emplace_back(scene.implant, scene.places.front().feed_m);
  for (std::size_t number = 0; number < scene.antennas.size(); ++number) {
    const PlacedParts parts(scene.antennas[number].antenna, scene.antennas[number].feed_m);
    const bool is_implanted = scene.receivers[number].height_m < 0;
    double farthest_m = 0;
    for (const Vec3& point_m : parts.outline_m(false)) {
      if ((scene.body->tissue(point_m) != outside_air) == is_implanted) continue;
      const Vec3 skin_m =
          nearest_skin(*scene.body, point_m, body_reach_m).value_or(SkinPoint{point_m}).position_m;
      farthest_m = std::max(farthest_m, (as_vector(point_m) - as_vector(skin_m)).norm());
    }
    const std::string which = scene.antennas.size() == 1 ? "the antenna" : fmt::format("receiver {}", number);
    if (farthest_m > 1e-9) {
      faults.push_back(
          {key,
           fmt::format("{}'s metal reaches {:.3g} mm {} the skin", which, farthest_m / millimetre,
                       is_implanted ? "out of" : "under"),
           fmt::format("{} it by that much or more, or make it shorter", is_implanted ? "lower" : "raise")});
      return;
    }
    if (std::ranges::any_of(placed, [&](const PlacedParts& other) { return parts.touches(other); })) {
      faults.push_back(
          {key, which + " touches another antenna", "put them farther apart, or make them shorter"});
      return;
    }
    placed.push_back(parts);
  }
}

/// The same scene in the frame `grid`, which is given in its present one.
Scene in_frame(Scene scene, const Pose& grid) {
  if (grid == Pose{}) return scene;
  const Pose inverse = grid.inverse();
  const auto move = [&grid](Vec3& point_m) {
    point_m = grid.inner_point(point_m);
    for (double& part_m : point_m)
      part_m = std::round(part_m * 1e12) / 1e12 + 0.0;  // Keeps a point on a mirror.
  };
  const auto turn = [&](Antenna& antenna) {
    if (grid.axes != Pose{}.axes)
      antenna = with_axes(antenna, inverse.outer_pose({.axes = antenna_axes(antenna)}).axes);
  };
  turn(scene.implant);
  for (ImplantPlace& place : scene.places) {
    move(place.feed_m);
    move(place.skin_m);
  }
  for (PlacedAntenna& placed : scene.antennas) {
    turn(placed.antenna);
    move(placed.feed_m);
  }
  Box region{scene.places.front().feed_m, scene.places.front().feed_m};
  for (Receiver& receiver : scene.receivers) {
    move(receiver.position_m);
    move(receiver.skin.position_m);
    receiver.skin.normal = grid.inner_direction(receiver.skin.normal);
    receiver.direction = grid.inner_direction(receiver.direction);
    region = enclosing(region, {receiver.position_m, receiver.position_m});
  }
  if (scene.whole_body) {  // It is along the grid's axes already.
    scene.whole_body = Pose{inverse.origin_m}.outer_bounds(*scene.whole_body);
    region = enclosing(region, *scene.whole_body);
  }
  scene.body =
      view_body(scene.body, grid, widened(region, 2 * widest_margin_m(scene) + 2 * aperture_reach_m(scene)));
  scene.frame = scene.frame.outer_pose(grid);
  return scene;
}

/// At the feed of an antenna. For a point dipole it is amid dipole and receivers, so that they may change
/// places on the same grid.
Vec3 grid_origin_m(const Scene& scene) {
  const Vec3& feed_m = scene.places.front().feed_m;
  if (scene.implant.kind != AntennaKind::point_dipole || scene.whole_body) return feed_m;
  Box all{feed_m, feed_m};
  for (const Receiver& receiver : scene.receivers)
    all = enclosing(all, {receiver.position_m, receiver.position_m});
  return {std::midpoint(all.low_m[0], all.high_m[0]), std::midpoint(all.low_m[1], all.high_m[1]), 0};
}

}  // namespace

std::vector<Scene> resolve_scenes(const FieldSettings& settings, std::vector<Fault>& faults,
                                  const std::optional<Box>& wanted) {
  const Site site = find_site(settings);
  Scene scene = sketch(settings, site);
  const Box& region = scene.body_region = body_region(settings, site, scene, wanted);
  scene.body = make_body(site.body, settings.own_tissues, region);
  // A block of voxels that is flat gets the grid, and so the traces, of the same layers.
  scene.is_flat = scene.is_flat || as_flat_layers(*scene.body, region);
  place_in_body(settings, site, scene, faults);
  // For maps of a region, the feed only marks its middle.
  if (!wanted) check_points_avoid_feeds(settings.receivers, site, faults);
  if (!settings.allow_outside_body) check_implant_is_inside(settings, scene, faults);
  check_receiving_antennas(settings, scene, faults);

  const std::array<Vec3, 3> axes = grid_axes(scene.implant);
  scene.is_upright = scene.is_upright && axes[2] == Vec3{0, 0, 1} && !settings.needs_whole_body();
  if (settings.needs_whole_body()) {
    scene.radiation_hz = settings.radiation_hz;
    scene.plane_wave = settings.plane_wave;
    const Pose turn{.axes = axes};
    const Box turned_region = turn.inverse().outer_bounds(region);
    scene.whole_body =
        tissue_bounds(settings, *view_body(scene.body, turn, turned_region), turned_region, faults);
  }
  if (scene.is_upright) return {in_frame(scene, {scene.places.front().skin_m, axes})};
  std::vector<Scene> scenes;
  for (const ImplantPlace& place : std::exchange(scene.places, {})) {
    scene.places = {place};
    scenes.push_back(in_frame(scene, {grid_origin_m(scene), axes}));
  }
  return scenes;
}

}  // namespace endorange
