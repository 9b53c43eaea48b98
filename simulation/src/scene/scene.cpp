#include "endorange/simulation/scene.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "endorange/phantoms/placed_parts.hpp"

namespace endorange {
namespace {

Antenna seen_from_outside(const Antenna& antenna, const Pose& frame) {
  if (frame.axes == Pose{}.axes) return antenna;
  return with_axes(antenna, frame.outer_pose({.axes = antenna_axes(antenna)}).axes);
}

std::vector<std::shared_ptr<const PlacedParts>> parts_in(const std::vector<PlacedAntenna>& antennas,
                                                         const Pose& frame) {
  std::vector<std::shared_ptr<const PlacedParts>> parts;
  parts.reserve(antennas.size());
  for (const auto& [antenna, feed_m] : antennas)
    parts.push_back(
        std::make_shared<PlacedParts>(seen_from_outside(antenna, frame), frame.outer_point(feed_m)));
  return parts;
}

void turn_trace(const Pose& frame, VectorTrace& trace) {
  for (std::array<float, 3>& sample : trace)
    std::ranges::copy(frame.outer_direction({sample[0], sample[1], sample[2]}), sample.begin());
}

}  // namespace

const ImplantPlace& Scene::place_at(double depth_m) const {
  const auto place = std::ranges::find(places, depth_m, &ImplantPlace::depth_m);
  if (place == places.end()) throw std::invalid_argument("the scene has no run at this depth");
  return *place;
}

ImplantedBody Scene::implanted(const ImplantPlace& place) const {
  return {*body, implant, place.feed_m, parts_in(antennas, {})};
}

BodySlice Scene::slice(const ImplantPlace& place, const Box& box, int normal_axis,
                       double finest_pixel_m) const {
  const std::shared_ptr<const Body> seen = view_body(body, frame.inverse(), box);
  return ImplantedBody(*seen, seen_from_outside(implant, frame), reported_m(place.feed_m),
                       parts_in(antennas, frame))
      .slice(box, normal_axis, finest_pixel_m);
}

Vec3 Scene::reported_m(const Vec3& point_m) const {
  if (frame == Pose{}) return point_m;
  Vec3 outer_m = frame.outer_point(point_m);
  // To the picometre, so that a point comes back from the grid's frame as it was given.
  for (double& part_m : outer_m) part_m = std::round(part_m * 1e12) / 1e12 + 0.0;
  return outer_m;
}

Run Scene::run_with(const ImplantPlace& place, Traces traces) const {
  Run run;
  run.body_name = body->name();
  run.body_digest = body->digest();
  run.depth_m = place.depth_m;
  run.implant_position_m = reported_m(place.feed_m);
  run.implant_direction = frame.outer_direction(antenna_direction(implant));
  run.sent_energy_j = sent_energy_j(pulse);
  run.traces = std::move(traces);
  run.traces.receivers.resize(receivers.size() + surface.points_m.size());
  for (ReceiverTrace& trace : run.traces.receivers) {
    if (frame.axes == Pose{}.axes) break;
    turn_trace(frame, trace.e_v_per_m);
    turn_trace(frame, trace.h_a_per_m);
  }
  for (std::size_t number = 0; number < receivers.size(); ++number) {
    const Receiver& receiver = receivers[number];
    run.traces.receivers[number].position_m = reported_m(receiver.position_m);
    run.receiver_heights_m.push_back(receiver.height_m);
    if (heights > 0) continue;
    run.receiver_directions.push_back(frame.outer_direction(receiver.direction));
    const Tissue& around =
        body->tissues()[receiver.height_m < 0 ? body->tissue(receiver.position_m) : outside_air];
    run.receiver_indices.push_back(std::sqrt(relative_permittivity(around, pulse.center_hz)).real());
  }
  return run;
}

}  // namespace endorange
