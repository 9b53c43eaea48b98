#include "endorange/ranging/validation.hpp"

#include <algorithm>
#include <iterator>
#include <mutex>

#include "clean/clean_estimator.hpp"
#include "endorange/support/parallel.hpp"
#include "training/trial.hpp"
#include "validation/curves.hpp"

namespace endorange {
namespace {

std::vector<TrialResult> run_trials(const std::vector<Trial>& trials, const Measurements& measurements,
                                    const RangingSettings& settings, const EstimateProgress& on_progress) {
  std::vector<TrialResult> results(trials.size());
  std::mutex mutex;
  std::size_t done = 0;
  const auto run = [&](std::size_t index) {
    results[index] = run_trial(trials[index], measurements, settings);
    const std::scoped_lock lock(mutex);
    if (on_progress) on_progress(++done, trials.size());
  };
  // Backwards, since the costly estimators come last and no thread should be left alone with one.
  parallel_for(trials.size(), [&](std::size_t turn) {
    const std::size_t index = trials.size() - 1 - turn;
    if (trials[index].kind != EstimatorKind::gp) run(index);
  });
  // gp has threads of its own.
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (trials[index].kind == EstimatorKind::gp) run(index);
  }
  return results;
}

std::vector<Trial> plan_trials(const std::vector<Fold>& folds, const Measurements& measurements,
                               const RangingSettings& settings) {
  std::vector<Trial> trials;
  for (const EstimatorKind kind : settings.estimators) {
    for (const Fold& fold : folds) {
      if (kind == EstimatorKind::gp && fold.protocol == Protocol::random_split) continue;
      // Across bodies each estimator gets its best chance, which for the paper's is on the axis.
      const bool once = kind == EstimatorKind::gp || changes_anatomy(fold.protocol);
      for (std::size_t offset = 0; offset < (once ? 1 : measurements.offsets().size()); ++offset) {
        trials.push_back({.kind = kind, .fold = &fold, .offset = offset});
      }
    }
  }
  return trials;
}

/// On the middle fold of the strictest protocol, for gp or else the first of the estimators.
std::optional<AccuracyCurves> curves_of_study(const std::vector<Fold>& folds,
                                              const Measurements& measurements,
                                              const RangingSettings& settings) {
  if (!settings.curves || !settings.noise.enabled || !settings.noise.thermal || folds.empty())
    return std::nullopt;
  const auto first = std::ranges::max_element(folds, {}, &Fold::protocol);
  if (first->protocol == Protocol::random_split) return std::nullopt;
  const bool has_gp = std::ranges::count(settings.estimators, EstimatorKind::gp) > 0;
  return accuracy_curves(has_gp ? EstimatorKind::gp : settings.estimators.front(), measurements,
                         first[std::ranges::count(folds, first->protocol, &Fold::protocol) / 2], settings);
}

PermittivityProfile permittivity_of_all_depths(const Measurements& measurements,
                                               const RangingSettings& settings) {
  Fold everything;
  everything.roles.assign(measurements.runs().size(),
                          std::vector<Role>(measurements.places().size(), Role::fit));
  CleanEstimator estimator(settings.clean, measurements.receiver_model());
  RandomEngine random = random_stream(settings.seed, {static_cast<std::uint64_t>(Stream::estimator)});
  estimator.train(training_sweeps(measurements, everything, measurements.offsets().front(), estimator, {}),
                  random);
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
    const MeasuredRun& source = measurements.runs()[run];
    if (source.site_number != 0) continue;
    for (std::size_t receiver = 0; receiver < source.places.size(); ++receiver) {
      snr.push_back({.depth_m = source.depth_m,
                     .receiver = static_cast<int>(receiver),
                     .height_m = source.places[receiver].height_m,
                     .snr_db = measurements.snr_db(run, receiver)});
    }
  }
  return snr;
}

RangingDiagnostics describe_study(const Measurements& measurements, const RangingSettings& settings) {
  const std::vector<MeasuredRun>& runs = measurements.runs();
  RangingDiagnostics diagnostics;
  diagnostics.noise = settings.noise.enabled;
  diagnostics.constant_guess_m = (runs.front().depth_m + runs.back().depth_m) / 2;
  diagnostics.skipped = skipped_protocols(size_of(measurements), settings);
  diagnostics.runs = {runs.size(), measurements.bodies(), runs.front().depth_m, runs.back().depth_m};
  if (measurements.sites() == 1 && runs.front().depth_m < runs.back().depth_m &&
      std::ranges::count(settings.estimators, EstimatorKind::clean) > 0) {
    diagnostics.permittivity = permittivity_of_all_depths(measurements, settings);
  }
  diagnostics.example = example_trace(measurements, settings.clean);
  if (settings.noise.enabled) diagnostics.snr = snr_of_all_receivers(measurements);
  return diagnostics;
}

}  // namespace

Estimates validate_estimators(const RunSet& runs, const RangingSettings& settings,
                              const LayeredEquivalents& layers, const EstimateProgress& on_progress) {
  const Measurements measurements(runs, settings, layers);
  Estimates estimates{.errors = {}, .diagnostics = describe_study(measurements, settings)};
  std::vector<Fold> folds;
  for (const Protocol protocol : protocols_for(settings, size_of(measurements))) {
    std::vector<Fold> own = make_folds(protocol, measurements, settings);
    if (own.empty() && std::ranges::count(estimates.diagnostics.skipped, name_of(protocol),
                                          &SkippedProtocol::protocol) == 0) {
      estimates.diagnostics.skipped.push_back(
          {std::string(name_of(protocol)), "it needs 2 depths in the bodies that it trains on"});
    }
    std::ranges::move(own, std::back_inserter(folds));
  }
  const std::vector<Trial> trials = plan_trials(folds, measurements, settings);
  std::vector<TrialResult> results = run_trials(trials, measurements, settings, on_progress);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    std::ranges::move(results[i].errors, std::back_inserter(estimates.errors));
    if (trials[i].kind != EstimatorKind::clean) estimates.diagnostics.training.push_back(results[i].training);
  }
  estimates.diagnostics.curves = curves_of_study(folds, measurements, settings);
  return estimates;
}

}  // namespace endorange
