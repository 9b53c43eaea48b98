#include "endorange/ranging/validation.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <iterator>
#include <mutex>

#include "clean/clean_estimator.hpp"
#include "validation/trial.hpp"

namespace endorange {
namespace {

std::vector<TrialResult> run_trials(const std::vector<Trial>& trials, const Measurements& measurements,
                                    const RangingSettings& settings, const EstimateProgress& on_progress) {
  std::vector<TrialResult> results(trials.size());
  std::mutex mutex;
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
  std::size_t done = 0;
  // Backwards, since the costly estimators come last and no thread should be left alone with one.
#pragma omp parallel for schedule(dynamic)
  for (std::size_t turn = 0; turn < trials.size(); ++turn) {
    if (failed) continue;
    const std::size_t index = trials.size() - 1 - turn;
    try {
      results[index] = run_trial(trials[index], measurements, settings);
      const std::scoped_lock lock(mutex);
      if (on_progress) on_progress(++done, trials.size());
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return results;
}

PermittivityProfile permittivity_of_all_depths(const Measurements& measurements,
                                               const RangingSettings& settings) {
  Fold everything;
  everything.roles.assign(measurements.runs().size(),
                          std::vector<Role>(measurements.runs().front().heights_m.size(), Role::fit));
  CleanEstimator estimator(settings.clean, measurements.receiver_model());
  RandomEngine random = random_stream(settings.seed, {static_cast<std::uint64_t>(Stream::estimator)});
  estimator.train(training_sweeps(measurements, everything, 0, estimator), random);
  return estimator.permittivity();
}

ExampleTrace example_trace(const Measurements& measurements, const CleanSettings& settings) {
  const ReceiverModel& model = measurements.receiver_model();
  const ReceiverList& receivers = measurements.offsets().front();
  const std::size_t run = measurements.runs().size() / 2;
  const Reception reception = measurements.receive(run, receivers[(receivers.size() - 1) / 2], {});
  return {.depth_m = measurements.runs()[run].depth_m,
          .height_m = reception.height_m,
          .start_s = -model.sent_pulse().delay_s(),
          .interval_s = model.window().interval_s,
          .poynting_w_per_m2 = {reception.poynting_w_per_m2.begin(), reception.poynting_w_per_m2.end()},
          .paths = Clean(settings, model).profile(reception.poynting_w_per_m2)};
}

std::vector<ReceiverSnr> snr_of_all_receivers(const Measurements& measurements) {
  std::vector<ReceiverSnr> snr;
  for (std::size_t run = 0; run < measurements.runs().size(); ++run) {
    const RangingRun& source = measurements.runs()[run];
    for (std::size_t receiver = 0; receiver < source.heights_m.size(); ++receiver) {
      snr.push_back({.depth_m = source.depth_m,
                     .receiver = static_cast<int>(receiver),
                     .height_m = source.heights_m[receiver],
                     .snr_db = measurements.snr_db(run, receiver)});
    }
  }
  return snr;
}

RangingDiagnostics describe_study(const Measurements& measurements, const RangingSettings& settings) {
  const std::vector<RangingRun>& runs = measurements.runs();
  RangingDiagnostics diagnostics;
  diagnostics.noise = settings.noise.enabled;
  diagnostics.constant_guess_m = (runs.front().depth_m + runs.back().depth_m) / 2;
  diagnostics.skipped = skipped_protocols(size_of(measurements), settings);
  if (runs.size() > 1 && std::ranges::count(settings.estimators, EstimatorKind::clean) > 0) {
    diagnostics.permittivity = permittivity_of_all_depths(measurements, settings);
  }
  diagnostics.example = example_trace(measurements, settings.clean);
  if (settings.noise.enabled) diagnostics.snr = snr_of_all_receivers(measurements);
  return diagnostics;
}

}  // namespace

Estimates validate_estimators(std::span<const RangingRun> runs, const Pulse& pulse,
                              const RangingSettings& settings, const EstimateProgress& on_progress) {
  const Measurements measurements(runs, pulse, settings);
  std::vector<Fold> folds;
  for (const Protocol protocol : settings.protocols) {
    std::ranges::move(make_folds(protocol, measurements, settings), std::back_inserter(folds));
  }
  std::vector<Trial> trials;
  for (const EstimatorKind kind : settings.estimators) {
    for (const Fold& fold : folds) {
      for (std::size_t offset = 0; offset < measurements.offsets().size(); ++offset) {
        trials.push_back({.kind = kind, .fold = &fold, .offset = offset});
      }
    }
  }

  Estimates estimates{.errors = {}, .diagnostics = describe_study(measurements, settings)};
  std::vector<TrialResult> results = run_trials(trials, measurements, settings, on_progress);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    std::ranges::move(results[i].errors, std::back_inserter(estimates.errors));
    if (trials[i].kind != EstimatorKind::clean) estimates.diagnostics.training.push_back(results[i].training);
  }
  return estimates;
}

}  // namespace endorange
