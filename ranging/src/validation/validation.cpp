#include "endorange/ranging/validation.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>

#include "clean/clean_estimator.hpp"
#include "endorange/postproc/statistics/scores.hpp"
#include "endorange/support/parallel.hpp"
#include "training/estimators.hpp"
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
    if (!traits_of(trials[index].kind).is_slow_to_train) run(index);
  });
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (traits_of(trials[index].kind).is_slow_to_train) run(index);
  }
  return results;
}

/// As few as give each estimator's RMSE under each protocol to about 3 %.
void plan_strength_draws(std::vector<Trial>& trials, const Measurements& measurements) {
  constexpr std::size_t wanted_errors = 500;
  std::map<std::pair<EstimatorKind, Protocol>, std::size_t> rows;
  for (const Trial& trial : trials)
    rows[{trial.kind, trial.fold->protocol}] += test_rows(trial, measurements);
  for (Trial& trial : trials) {
    const std::size_t each_draw = rows[{trial.kind, trial.fold->protocol}];
    trial.strength_draws = static_cast<int>((wanted_errors + each_draw - 1) / each_draw);
  }
}

/// The trials of one estimator and protocol follow each other.
std::vector<StrengthErrorScore> score_strength_errors(const std::vector<TrialResult>& results) {
  std::vector<StrengthErrorScore> scores;
  std::vector<std::vector<double>> errors_m;
  for (const TrialResult& result : results) {
    for (const RangeError& row : result.with_strength_error) {
      if (scores.empty() || scores.back().estimator != row.estimator ||
          scores.back().protocol != row.protocol) {
        scores.push_back({.estimator = row.estimator, .protocol = row.protocol});
        errors_m.emplace_back();
      }
      scores.back().flagged += row.flag == RangeFlag::none ? 0 : 1;
      errors_m.back().push_back(row.error_m());
    }
  }
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const ErrorScore score = score_errors(errors_m[i]);
    scores[i].errors = score.n;
    scores[i].rmse_m = score.rmse;
    scores[i].p90_m = score.p90;
  }
  return scores;
}

ConstantGuess constant_guess(const Fold& fold, const Measurements& measurements) {
  double sum_m = 0, rows = 0;
  for (std::size_t run = 0; run < fold.roles.size(); ++run) {
    const auto training =
        static_cast<double>(std::ssize(fold.roles[run]) - std::ranges::count(fold.roles[run], Role::test));
    sum_m += training * measurements.runs()[run].depth_m;
    rows += training;
  }
  return {.protocol = std::string(name_of(fold.protocol)), .fold = fold.number, .depth_m = sum_m / rows};
}

std::vector<Trial> plan_trials(const std::vector<Fold>& folds, const Measurements& measurements,
                               const RangingSettings& settings) {
  std::vector<Trial> trials;
  for (const EstimatorKind kind : settings.estimators) {
    for (const Fold& fold : folds) {
      if (traits_of(kind).is_coherent && fold.protocol == Protocol::random_split) continue;
      // Across bodies each estimator gets its best chance, which for the paper's is on the axis.
      const bool once = traits_of(kind).is_coherent || changes_anatomy(fold.protocol);
      for (std::size_t offset = 0; offset < (once ? 1 : measurements.offsets().size()); ++offset) {
        trials.push_back({.kind = kind, .fold = &fold, .offset = offset});
      }
    }
  }
  if (!settings.noise.enabled || settings.noise.transmit_gain_error_db == 0)
    plan_strength_draws(trials, measurements);
  return trials;
}

/// On the middle fold of the strictest protocol, for a coherent estimator or else the first.
std::optional<AccuracyCurves> curves_of_study(const std::vector<Fold>& folds,
                                              const Measurements& measurements,
                                              const RangingSettings& settings) {
  if (!settings.curves || !settings.noise.enabled || !settings.noise.thermal || folds.empty())
    return std::nullopt;
  const auto first = std::ranges::max_element(folds, {}, &Fold::protocol);
  if (first->protocol == Protocol::random_split) return std::nullopt;
  const EstimatorKind kind = std::ranges::max(settings.estimators, {},
                                              [](EstimatorKind each) { return traits_of(each).is_coherent; });
  return accuracy_curves(kind, measurements,
                         first[std::ranges::count(folds, first->protocol, &Fold::protocol) / 2], settings);
}

PermittivityProfile permittivity_of_all_depths(const Measurements& measurements,
                                               const RangingSettings& settings) {
  Fold everything;
  everything.roles.assign(measurements.runs().size(),
                          std::vector<Role>(measurements.places().size(), Role::fit));
  CleanEstimator estimator(settings.clean, measurements.receiver_model());
  RandomEngine random = random_stream(settings.seed, {static_cast<std::uint64_t>(Stream::estimator)});
  estimator.train({measurements, everything, measurements.offsets().front()}, random);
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
  for (const MeasuredRun& run : runs) diagnostics.constant_guess_m += run.depth_m;
  diagnostics.constant_guess_m /= static_cast<double>(runs.size());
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
  const Measurements measurements = measure_runs(runs, settings, layers);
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
  for (const Fold& fold : folds)
    estimates.diagnostics.constant_guesses.push_back(constant_guess(fold, measurements));
  const std::vector<Trial> trials = plan_trials(folds, measurements, settings);
  std::vector<TrialResult> results = run_trials(trials, measurements, settings, on_progress);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    std::ranges::move(results[i].errors, std::back_inserter(estimates.errors));
    if (trials[i].kind != EstimatorKind::clean) estimates.diagnostics.training.push_back(results[i].training);
  }
  estimates.diagnostics.with_strength_error = score_strength_errors(results);
  estimates.diagnostics.curves = curves_of_study(folds, measurements, settings);
  return estimates;
}

}  // namespace endorange
