#include "validation/measurements.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

/// Rays more than a few degrees off the normal cannot leave the body, so all leave it above the implant.
double air_path_m(const RangingRun& run, std::size_t receiver) {
  const Vec3& position_m = run.traces->receivers[receiver].position_m;
  return std::hypot(position_m[0], position_m[1], run.heights_m[receiver]);
}

bool has_finite_fields(const Traces& traces) {
  const auto finite = [](const VectorTrace& field) {
    return std::ranges::all_of(
        field, [](const auto& value) { return std::isfinite(value[0] + value[1] + value[2]); });
  };
  return std::ranges::all_of(traces.receivers, [&](const ReceiverTrace& receiver) {
    return finite(receiver.e_v_per_m) && finite(receiver.h_a_per_m);
  });
}

bool same_receivers(const RangingRun& one, const RangingRun& other) {
  return std::ranges::equal(one.heights_m, other.heights_m) &&
         std::ranges::equal(one.traces->receivers, other.traces->receivers, {}, &ReceiverTrace::position_m,
                            &ReceiverTrace::position_m);
}

std::vector<RangingRun> checked_and_sorted(std::span<const RangingRun> given) {
  if (given.empty()) throw InputError("runs", "there is no finished run", "simulate the case first");
  std::vector<RangingRun> runs(given.begin(), given.end());
  std::ranges::stable_sort(runs, {}, &RangingRun::depth_m);
  std::vector<Fault> faults;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const RangingRun& run = runs[i];
    const auto require = [&](bool holds, const std::string& problem) {
      if (!holds) faults.push_back({run.name, problem, "remove this run file and simulate the case again"});
    };
    require(run.depth_m > 0 && run.pulse_energy_j > 0 && run.traces->interval_s > 0,
            "its depth, sent energy and time step must all be above zero");
    require(!run.heights_m.empty() && run.heights_m.size() == run.traces->receivers.size(),
            "it needs receivers, and a height for each");
    require(has_finite_fields(*run.traces), "its fields are not finite");
    if (i == 0) continue;
    require(same_receivers(run, runs.front()), "its receivers are not those of " + runs.front().name);
    require(run.depth_m != runs[i - 1].depth_m, "it has the same depth as " + runs[i - 1].name);
  }
  throw_if_any(std::move(faults));
  return runs;
}

ReceiverWindow window_for(const RangingRun& deepest, const Pulse& pulse) {
  double longest_m = 0;
  for (std::size_t receiver = 0; receiver < deepest.heights_m.size(); ++receiver) {
    longest_m = std::max(longest_m, air_path_m(deepest, receiver));
  }
  return receiver_window(pulse, deepest.depth_m, longest_m);
}

std::vector<ReceiverList> group_by_offset(const RangingRun& run) {
  std::map<std::tuple<double, double, double>, ReceiverList> groups;
  for (std::size_t receiver = 0; receiver < run.heights_m.size(); ++receiver) {
    const Vec3& at_m = run.traces->receivers[receiver].position_m;
    groups[{std::hypot(at_m[0], at_m[1]), at_m[0], at_m[1]}].push_back(receiver);
  }
  std::vector<ReceiverList> offsets;
  for (auto& group : groups) {
    std::ranges::stable_sort(group.second, {}, [&](std::size_t receiver) { return run.heights_m[receiver]; });
    offsets.push_back(std::move(group.second));
  }
  return offsets;
}

}  // namespace

Measurements::Measurements(std::span<const RangingRun> runs, const Pulse& pulse,
                           const RangingSettings& settings)
    : runs_(checked_and_sorted(runs)),
      seed_(settings.seed),
      model_(pulse, window_for(runs_.back(), pulse), settings.noise, settings.matched_filter),
      offsets_(group_by_offset(runs_.front())) {
  for (const RangingRun& run : runs_) spectra_.push_back(model_.spectra(*run.traces, run.pulse_energy_j));
}

Reception Measurements::receive(std::size_t run, std::size_t receiver, const NoiseKey& key) const {
  RandomEngine random = random_stream(seed_, {static_cast<std::uint64_t>(key.stream), run, receiver,
                                              static_cast<std::uint64_t>(key.draw), key.tested_receiver});
  return {.poynting_w_per_m2 = model_.receive(spectra_[run][receiver], random),
          .height_m = runs_[run].heights_m[receiver],
          .air_path_m = air_path_m(runs_[run], receiver)};
}

double Measurements::snr_db(std::size_t run, std::size_t receiver) const {
  return model_.snr_db(spectra_[run][receiver]);
}

}  // namespace endorange
