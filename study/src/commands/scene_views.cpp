#include "commands/scene_views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace endorange {
namespace {

constexpr std::array view_names{"across_y", "across_x", "at_depth"};

SliceView view_across(const Scene& scene, const ImplantPlace& place, const Box& box, int normal,
                      double finest_pixel_m) {
  SliceView view{
      view_names.at(normal),
      fmt::format("{} = {:g} mm", "xyz"[normal], scene.reported_m(place.feed_m)[normal] / millimetre), "", "",
      scene.slice(place, box, normal, finest_pixel_m)};
  const auto label = [&](int axis) {
    return fmt::format("{}{} (mm)", "xyz"[axis], axis == 2 && scene.heights > 0 ? ", from the skin" : "");
  };
  view.across_label = label(view.slice.across_axis());
  view.up_label = label(view.slice.up_axis());
  return view;
}

}  // namespace

std::vector<SliceView> scene_views(const std::vector<Scene>& scenes, std::vector<Vec3> more_implants_m) {
  std::vector<std::pair<const Scene*, const ImplantPlace*>> runs;
  for (const Scene& scene : scenes) {
    for (const ImplantPlace& place : scene.places) {
      runs.emplace_back(&scene, &place);
      more_implants_m.push_back(scene.reported_m(place.feed_m));
    }
  }
  std::ranges::sort(runs, {}, [](const auto& run) { return run.second->depth_m; });
  const auto [scene, place] = runs[runs.size() / 2];
  const Vec3 feed_m = scene->reported_m(place->feed_m);
  Box box = widened({feed_m, feed_m}, 50 * millimetre);
  if (!scene->receivers.empty()) box = simulated_box(*scene);
  for (const Vec3& point_m : more_implants_m) box = enclosing(box, {point_m, point_m});

  std::vector<SliceView> views;
  for (const int normal : {1, 0, 2}) {
    SliceView& view = views.emplace_back(view_across(*scene, *place, box, normal, 0.25 * millimetre));
    const auto projected = [&view](const Vec3& point_m) {
      return std::array{point_m[view.slice.across_axis()], point_m[view.slice.up_axis()]};
    };
    std::ranges::transform(more_implants_m, std::back_inserter(view.implants_m), projected);
    for (const Receiver& receiver : scene->receivers)
      view.receivers_m.push_back(projected(scene->reported_m(receiver.position_m)));
  }
  const double half_m = 1.2 * std::ranges::max(antenna_half_size_m(scene->implant));
  if (half_m == 0 || 6 * half_m > box.high_m[0] - box.low_m[0]) return views;
  for (const int normal : {1, 0, 2}) {
    SliceView& view = views.emplace_back(
        view_across(*scene, *place, widened({feed_m, feed_m}, half_m), normal, half_m / 150));
    view.name = "antenna_" + view.name;
    view.title = "The antenna, " + view.title;
  }
  return views;
}

}  // namespace endorange
