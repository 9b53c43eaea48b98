#include "training/trial.hpp"

#include <algorithm>
#include <chrono>

#include "endorange/support/parallel.hpp"
#include "estimator/poynting_estimator.hpp"
#include "training/ranger.hpp"

namespace endorange {
namespace {

/// The estimate at the last of these receivers. All its noise is its own, that of the receptions which
/// lead up to it too, so that no two errors share any.
double estimate_at(const Estimator& estimator, const Measurements& measurements, std::size_t run,
                   std::span<const std::size_t> receivers, int draw, const Conditions& conditions) {
  const NoiseKey key{.stream = Stream::test_noise,
                     .draw = draw,
                     .tested_receiver = receivers.back(),
                     .conditions = conditions};
  const auto heard = receivers.last(std::min(receivers.size(), estimator.memory()));
  return estimator.estimate(measurements.observe(run, heard, estimator.components(heard.size()), key))
      .depth_m;
}

RangeError error_row(const Trial& trial, const MeasuredRun& run, std::size_t receiver, int draw,
                     double estimate_m) {
  return {.estimator = std::string(name_of(trial.kind)),
          .protocol = std::string(name_of(trial.fold->protocol)),
          .fold = trial.fold->number,
          .run = run.name,
          .body = trial.fold->protocol == Protocol::held_out_sites ? run.site : run.body,
          .receiver = static_cast<int>(receiver),
          .noise_draw = draw,
          .depth_m = run.depth_m,
          .estimate_m = estimate_m};
}

std::vector<RangeError> test_errors(const Estimator& estimator, const Trial& trial,
                                    const Measurements& measurements, const Conditions& conditions,
                                    int draws) {
  const Fold& fold = *trial.fold;
  const std::vector<ReceiverList> sweeps = deal_into_sweeps(measurements.offsets()[trial.offset]);
  std::vector<RangeError> errors;
  for (std::size_t run = 0; run < measurements.runs().size(); ++run) {
    for (const std::span<const std::size_t> sweep : sweeps) {
      for (std::size_t i = 0; i < sweep.size(); ++i) {
        if (fold.roles[run][sweep[i]] != Role::test) continue;
        for (int draw = 0; draw < draws; ++draw) {
          errors.push_back(
              error_row(trial, measurements.runs()[run], sweep[i], draw,
                        estimate_at(estimator, measurements, run, sweep.first(i + 1), draw, conditions)));
        }
      }
    }
  }
  return errors;
}

std::vector<RangeError> array_errors(const Ranger& ranger, const Trial& trial,
                                     const Measurements& measurements, const Conditions& conditions,
                                     int draws) {
  const std::vector<std::size_t> runs = trial.fold->runs_that(Role::test);
  std::vector<RangeError> errors(runs.size() * draws);
  parallel_for(errors.size(), [&](std::size_t i) {
    const std::size_t run = runs[i / draws];
    const NoiseKey key{
        .stream = Stream::test_noise, .draw = static_cast<int>(i % draws), .conditions = conditions};
    const RangeAnswer answer = ranger.answer(ranger.observe(measurements, run, key));
    errors[i] =
        error_row(trial, measurements.runs()[run], ranger.receivers().front(), key.draw, answer.depth_m);
    errors[i].interval = answer.interval;
    errors[i].flag = answer.flag;
  });
  return errors;
}

template <class Train>
TrainingRecord timed_training(const Trial& trial, const Train& train) {
  const auto start = std::chrono::steady_clock::now();
  const TrainingOutcome outcome = train();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {.estimator = std::string(name_of(trial.kind)),
          .protocol = std::string(name_of(trial.fold->protocol)),
          .fold = trial.fold->number,
          .rows = outcome.rows,
          .iterations = outcome.iterations,
          .training_s = elapsed.count()};
}

}  // namespace

std::size_t test_rows(const Trial& trial, const Measurements& measurements) {
  if (traits_of(trial.kind).is_coherent) return trial.fold->runs_that(Role::test).size();
  std::size_t rows = 0;
  for (const std::vector<Role>& roles : trial.fold->roles) {
    for (const std::size_t receiver : measurements.offsets()[trial.offset])
      rows += roles[receiver] == Role::test ? 1 : 0;
  }
  return rows;
}

TrialResult run_trial(const Trial& trial, const Measurements& measurements, const RangingSettings& settings) {
  const Fold& fold = *trial.fold;
  const bool across_bodies = changes_anatomy(fold.protocol);
  const Conditions conditions = conditions_for(settings.noise, trial.kind, across_bodies);
  Conditions unknown_strength = conditions;
  unknown_strength.errors.transmit_gain_db = strength_error_db;
  TrialResult result;
  if (traits_of(trial.kind).is_coherent) {
    Ranger ranger(trial.kind, settings, measurements.receiver_model(), array_for(trial.kind, measurements));
    result.training = timed_training(
        trial, [&] { return ranger.train(measurements, fold, conditions, Thoroughness::full); });
    // All receivers give one error together.
    const bool own_draws = !across_bodies && settings.noise.enabled && !settings.noise.draws;
    result.errors = array_errors(ranger, trial, measurements, conditions,
                                 own_draws ? wanted_errors_per_depth : fold.test_draws);
    result.with_strength_error =
        array_errors(ranger, trial, measurements, unknown_strength, trial.strength_draws);
    return result;
  }
  const auto estimator = make_estimator(trial.kind, settings, measurements.receiver_model());
  RandomEngine random = random_stream(settings.seed, {static_cast<std::uint64_t>(Stream::estimator),
                                                      static_cast<std::uint64_t>(fold.protocol),
                                                      static_cast<std::uint64_t>(fold.number), trial.offset});
  result.training = timed_training(trial, [&] {
    return estimator->train({measurements, fold, measurements.offsets()[trial.offset], conditions}, random);
  });
  result.errors = test_errors(*estimator, trial, measurements, conditions, fold.test_draws);
  result.with_strength_error =
      test_errors(*estimator, trial, measurements, unknown_strength, trial.strength_draws);
  return result;
}

}  // namespace endorange
