#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "endorange/support/pulse.hpp"
#include "endorange/support/run_set.hpp"

namespace endorange {

struct PlanePulse {
  double delay_s = 0;
  double e_v_per_m = 1;
};

struct TraceAxis {
  double interval_s = 20e-12;
  std::size_t samples = 320;
};

/// Copies of the default pulse, polarised along x and going up through air.
inline ReceiverTrace plane_pulses(const std::vector<PlanePulse>& arrivals, const TraceAxis& axis = {}) {
  const Pulse pulse;
  ReceiverTrace trace;
  for (std::size_t n = 0; n < axis.samples; ++n) {
    const double time_s = static_cast<double>(n) * axis.interval_s - pulse.delay_s();
    double field = 0;
    for (const PlanePulse& arrival : arrivals)
      field += arrival.e_v_per_m * pulse.value(time_s - arrival.delay_s);
    trace.e_v_per_m.push_back({static_cast<float>(field), 0, 0});
    trace.h_a_per_m.push_back({0, static_cast<float>(field / vacuum_impedance_ohm), 0});
  }
  return trace;
}

inline Traces traces_of(std::vector<ReceiverTrace> receivers, const TraceAxis& axis = {}) {
  return {.interval_s = axis.interval_s,
          .source = std::vector<double>(axis.samples),
          .ports = {},
          .receivers = std::move(receivers)};
}

/// The pulse from an implant under muscle-like tissue (index 7, 0.8 dB/mm), spreading from the skin.
/// For 1 nJ sent from 50 mm deep, the signal-to-noise ratio is about 45 dB at 10 mm height.
inline Traces traces_from_implant(double depth_m, const std::vector<Vec3>& receivers_m) {
  std::vector<ReceiverTrace> receivers;
  for (const Vec3& position_m : receivers_m) {
    const double air_m = std::hypot(position_m[0], position_m[1], position_m[2]);
    const double field = 2.5 * std::pow(10, -0.8 * depth_m / millimetre / 20) / (air_m + 0.015);
    receivers.push_back(plane_pulses({{(7 * depth_m + air_m) / speed_of_light_m_per_s, field}}));
    receivers.back().position_m = position_m;
  }
  return traces_of(std::move(receivers));
}

/// The skin is at z = 0.
inline Run run_from_implant(double depth_m, const std::vector<Vec3>& positions_m) {
  Run run;
  run.depth_m = depth_m;
  run.sent_energy_j = 1e-9;
  run.traces = traces_from_implant(depth_m, positions_m);
  for (const Vec3& position_m : positions_m) run.receiver_heights_m.push_back(position_m[2]);
  return run;
}

/// Named run0, run1 and so on. Runs with one `body_name` are of one body.
inline RunSet set_of(const std::vector<Run>& runs, std::optional<double> deepest_m = {}) {
  RunSet set{.names = {},
             .bodies = std::vector<std::string>(runs.size()),
             .load = [runs](std::size_t i) { return runs[i]; },
             .deepest_m = deepest_m.value_or(std::ranges::max(runs, {}, &Run::depth_m).depth_m)};
  for (std::size_t i = 0; i < runs.size(); ++i) set.names.push_back("run" + std::to_string(i));
  return set;
}

}  // namespace endorange
