#include "scene/site.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/mesh_body.hpp"
#include "endorange/phantoms/voxel_survey.hpp"
#include "endorange/support/parallel.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

/// A receiver may be metres from the body.
constexpr double farthest_skin_m = 20;
/// Of a belt, from its centre: enough for a girth of 1.8 m.
constexpr double widest_belt_m = 0.3;

Vec3 unit(const Vec3& direction) { return as_vec3(as_vector(direction).normalized()); }

Vec3 polarized(Polarization polarization, const std::array<Vec3, 3>& skin, std::size_t number) {
  switch (polarization) {
    case Polarization::horizontal:
      return skin[0];
    case Polarization::vertical:
      return skin[1];
    case Polarization::normal:
      return skin[2];
    case Polarization::alternating:
      return skin[number % 2];
    case Polarization::all:
      break;
  }
  return {};
}

Receiver lifted(const SkinPoint& skin, double lift_m) {
  return {as_vec3(as_vector(skin.position_m) + lift_m * as_vector(skin.normal)), lift_m, skin};
}

Receiver at_point(const Body& body, const Vec3& point_m, const SkinPoint& skin) {
  const double distance_m = (as_vector(point_m) - as_vector(skin.position_m)).norm();
  return {point_m, body.tissue(point_m) == outside_air ? distance_m : -distance_m, skin};
}

Vec3 belt_axis(const ReceiverBelt& belt, const Site& site) {
  return belt.axis ? unit(site.pose.inner_direction(*belt.axis)) : site.up;
}

void add_points(const ReceiverSettings& settings, const Site& site, const Body& body,
                std::vector<Receiver>& receivers, std::vector<Fault>& faults) {
  std::vector<std::optional<SkinPoint>> skins(settings.points_m.size());
  parallel_for(skins.size(), [&](std::size_t i) {
    skins[i] = nearest_skin(body, site.pose.inner_point(settings.points_m[i]), farthest_skin_m);
  });
  for (std::size_t i = 0; i < skins.size(); ++i) {
    if (!skins[i]) {
      faults.push_back({"receivers.points_mm",
                        fmt::format("{} is nowhere near the body", point_in_mm(settings.points_m[i])),
                        "give points in the body's own frame, which `endorange phantom` draws"});
      return;
    }
    receivers.push_back(settings.points_on_skin
                            ? lifted(*skins[i], settings.lift_m)
                            : at_point(body, site.pose.inner_point(settings.points_m[i]), *skins[i]));
  }
}

std::vector<SkinPoint> patch_points(const ReceiverPatch& patch, const Site& site, const Body& body,
                                    std::vector<Fault>& faults) {
  if (!patch.centre_m) return {};
  const std::optional<SkinPoint> centre =
      nearest_skin(body, site.pose.inner_point(*patch.centre_m), body_reach_m);
  const auto points =
      centre ? skin_patch(body, *centre, site.up, patch.count, patch.spacing_m) : std::nullopt;
  if (points) return *points;
  faults.push_back({"receivers.patch_center_mm",
                    centre ? "the patch runs off the skin" : "there is no skin near this point",
                    "give a point near the skin, in the body's own frame, or a smaller patch"});
  return {};
}

std::vector<SkinPoint> belt_points(const ReceiverBelt& belt, const Site& site, const Body& body,
                                   std::vector<Fault>& faults) {
  if (!belt.centre_m) return {};
  const Vec3 centre_m = site.pose.inner_point(*belt.centre_m);
  if (body.tissue(centre_m) == outside_air) {
    faults.push_back({"receivers.belt_center_mm", "this point is outside the body",
                      "give a point inside it, near the middle of the belt"});
    return {};
  }
  if (const auto points =
          skin_belt(body, centre_m, belt_axis(belt, site), site.front, belt.count, widest_belt_m))
    return *points;
  faults.push_back(
      {"receivers.belt_center_mm",
       fmt::format("the skin does not close within {:g} mm around this point", widest_belt_m / millimetre),
       "give a body with its whole cross-section, another receivers.belt_axis, or a patch or points "
       "instead"});
  return {};
}

/// The site passes through the implant if the receivers are given from it. Otherwise it depends on neither.
void site_for_position(const FieldSettings& settings, VoxelSettings& body) {
  body.slice.reset();
  body.row.reset();
  body.site = {.way_out = body.site.way_out, .up = body.site.up};
  if (!settings.receivers.is_by_points()) body.site.implant_point_m = settings.position_m;
}

}  // namespace

std::string point_in_mm(const Vec3& point_m) {
  return fmt::format("[{:.6g}] mm", fmt::join(as_vec3(as_vector(point_m) / millimetre), ", "));
}

Site find_site(const FieldSettings& settings) {
  Site site{settings.body};
  for (const double depth_m : settings.depths_m) site.feeds_m.push_back({0, 0, -depth_m});
  auto* const voxels = std::get_if<VoxelSettings>(&site.body);
  if (voxels != nullptr && (!settings.is_by_depth_and_height() || settings.direction ||
                            site.feeds_m.empty() || settings.needs_whole_body())) {
    if (settings.position_m) site_for_position(settings, *voxels);
    if (const ReceiverBelt& belt = settings.receivers.belt; belt.centre_m)
      voxels->site.belt_axis = unit(belt.axis.value_or(Vec3{0, 0, 1}));
    const VoxelPlacement placed =
        at_key("body.implant_mm", settings.position_m ? "implant.position_mm" : "body.implant_mm",
               [&] { return place_in_voxels(*voxels, settings.own_tissues, {}); });
    site.pose = {placed.skin_point_m, placed.axes};
    site.up = site.pose.inner_direction({0, 0, 1});
    site.front = site.pose.inner_direction({0, 1, 0});
    // An organ's depth names its run, and so has two decimals.
    const double per_m = settings.position_m ? 1e9 : 1e5;
    if (site.feeds_m.empty() && placed.depth_m)
      site.feeds_m = {{0, 0, -std::max(1.0, std::round(*placed.depth_m * per_m)) / per_m}};
  }
  if (const auto* meshes = std::get_if<MeshSettings>(&site.body))
    site.pose.origin_m = find_mesh_site(*meshes).skin_m;
  if (site.feeds_m.empty()) site.feeds_m = {site.pose.inner_point(settings.position_m.value_or(Vec3{}))};
  return site;
}

Antenna implant_in_site(const FieldSettings& settings, const Site& site) {
  // Beside points, the angles are in the body's frame too.
  if (!settings.direction &&
      (!settings.receivers.is_by_points() || !settings.position_m || site.pose.axes == Pose{}.axes))
    return settings.antenna;
  return pointed(settings.antenna,
                 site.pose.inner_direction(settings.direction.value_or(antenna_axes(settings.antenna)[0])));
}

std::optional<ImplantPlace> under_nearest_skin(const Body& body, const Vec3& feed_m) {
  const std::optional<SkinPoint> skin = nearest_skin(body, feed_m, body_reach_m);
  if (!skin) return std::nullopt;
  const double micrometres = std::round((as_vector(feed_m) - as_vector(skin->position_m)).norm() * 1e6);
  return ImplantPlace{feed_m, micrometres / (body.tissue(feed_m) == outside_air ? -1e6 : 1e6),
                      skin->position_m};
}

std::vector<Receiver> receivers_by_height(const ReceiverSettings& settings, const Body& body,
                                          const Vec3& origin_m, std::vector<Fault>& faults) {
  if (const double lowest_m = std::ranges::min(settings.heights_m); lowest_m < 0) {
    faults.push_back(
        {"receivers.height_mm",
         fmt::format("a receiver at {:g} mm is inside the body", lowest_m / millimetre),
         "use heights of 0 or more, which are measured up from the skin, or receivers.points_mm"});
  }
  std::vector<Receiver> receivers;
  for (const auto& offset_m : settings.offsets_m) {
    const double x_m = origin_m[0] + offset_m[0], y_m = origin_m[1] + offset_m[1];
    const std::optional<double> skin_m = skin_height_m(body.column(x_m, y_m));
    if (!skin_m) {
      faults.push_back({"receivers.offsets_mm",
                        fmt::format("there is no skin at [{:g}, {:g}] mm to measure a height from",
                                    offset_m[0] / millimetre, offset_m[1] / millimetre),
                        "move that offset towards [0, 0]"});
      continue;
    }
    for (const double height_m : settings.heights_m)
      receivers.push_back({{x_m, y_m, *skin_m + height_m}, height_m, {{x_m, y_m, *skin_m}}});
  }
  return receivers;
}

std::vector<Receiver> receivers_by_points(const ReceiverSettings& settings, const Site& site,
                                          const Body& body, std::vector<Fault>& faults) {
  std::vector<Receiver> receivers;
  add_points(settings, site, body, receivers, faults);
  for (const SkinPoint& skin : patch_points(settings.patch, site, body, faults))
    receivers.push_back(lifted(skin, settings.lift_m));
  for (const SkinPoint& skin : belt_points(settings.belt, site, body, faults))
    receivers.push_back(lifted(skin, settings.lift_m));
  for (std::size_t number = 0; number < receivers.size(); ++number) {
    Receiver& receiver = receivers[number];
    receiver.direction =
        settings.directions.empty()
            ? polarized(settings.polarization, skin_axes(receiver.skin.normal, site.up), number)
            : unit(site.pose.inner_direction(settings.directions[number % settings.directions.size()]));
  }
  return receivers;
}

Box reach_of_points(const ReceiverSettings& settings, const Site& site) {
  constexpr double skin_search_m = 40 * millimetre;
  Box reach{site.feeds_m.front(), site.feeds_m.front()};
  const auto add = [&](const Vec3& point_m, const Eigen::Vector3d& half_m) {
    const Eigen::Vector3d centre_m = as_vector(site.pose.inner_point(point_m));
    reach = enclosing(reach, {as_vec3(centre_m - half_m), as_vec3(centre_m + half_m)});
  };
  for (const Vec3& point_m : settings.points_m)
    add(point_m, Eigen::Vector3d::Constant(settings.points_on_skin ? skin_search_m : 0));
  if (const ReceiverPatch& patch = settings.patch; patch.centre_m)
    add(*patch.centre_m,
        Eigen::Vector3d::Constant(skin_search_m + patch.spacing_m * (std::ranges::max(patch.count) - 1) / 2));
  if (settings.belt.centre_m)
    add(*settings.belt.centre_m,
        widest_belt_m * (1 - as_vector(belt_axis(settings.belt, site)).array().square()).max(0).sqrt());
  return reach;
}

}  // namespace endorange
