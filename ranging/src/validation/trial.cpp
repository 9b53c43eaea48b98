#include "validation/trial.hpp"

#include <algorithm>
#include <chrono>

namespace endorange {
namespace {

/// More heights than 100 are dealt out to several sweeps, since every test row of an estimator with
/// memory needs a sweep of its own.
std::vector<ReceiverList> deal_into_sweeps(const ReceiverList& receivers) {
  constexpr std::size_t longest_sweep = 100;
  std::vector<ReceiverList> sweeps((receivers.size() + longest_sweep - 1) / longest_sweep);
  for (std::size_t i = 0; i < receivers.size(); ++i) sweeps[i % sweeps.size()].push_back(receivers[i]);
  return sweeps;
}

int training_draws(const Estimator& estimator, const Fold& fold, const ReceiverList& receivers) {
  std::size_t rows = 0;
  for (const std::vector<Role>& roles : fold.roles) {
    for (const std::size_t receiver : receivers) rows += roles[receiver] == Role::test ? 0 : 1;
  }
  return static_cast<int>((estimator.wanted_rows(rows) + rows - 1) / std::max<std::size_t>(rows, 1));
}

/// The estimate at the last of these receivers. All its noise is its own, that of the receptions which
/// lead up to it too, so that no two errors share any.
double estimate_at(const Estimator& estimator, const Measurements& measurements, std::size_t run,
                   std::span<const std::size_t> receivers, int draw) {
  const NoiseKey key{.stream = Stream::test_noise, .draw = draw, .tested_receiver = receivers.back()};
  std::vector<Reception> sweep;
  for (const std::size_t receiver : estimator.has_memory() ? receivers : receivers.last(1)) {
    sweep.push_back(measurements.receive(run, receiver, key));
  }
  return estimator.depth_m(sweep);
}

std::vector<RangeError> test_errors(const Estimator& estimator, const Trial& trial,
                                    const Measurements& measurements) {
  const Fold& fold = *trial.fold;
  const std::vector<ReceiverList> sweeps = deal_into_sweeps(measurements.offsets()[trial.offset]);
  std::vector<RangeError> errors;
  for (std::size_t run = 0; run < measurements.runs().size(); ++run) {
    const RangingRun& source = measurements.runs()[run];
    for (const std::span<const std::size_t> sweep : sweeps) {
      for (std::size_t i = 0; i < sweep.size(); ++i) {
        if (fold.roles[run][sweep[i]] != Role::test) continue;
        for (int draw = 0; draw < fold.test_draws; ++draw) {
          errors.push_back(
              {.estimator = std::string(name_of(trial.kind)),
               .protocol = std::string(name_of(fold.protocol)),
               .fold = fold.number,
               .run = source.name,
               .body = source.body,
               .receiver = static_cast<int>(sweep[i]),
               .noise_draw = draw,
               .depth_m = source.depth_m,
               .estimate_m = estimate_at(estimator, measurements, run, sweep.first(i + 1), draw)});
        }
      }
    }
  }
  return errors;
}

}  // namespace

std::vector<TrainingSweep> training_sweeps(const Measurements& measurements, const Fold& fold,
                                           std::size_t offset, const Estimator& estimator) {
  const ReceiverList& at_offset = measurements.offsets()[offset];
  const int draws = measurements.receiver_model().noisy() ? training_draws(estimator, fold, at_offset) : 1;
  std::vector<TrainingSweep> sweeps;
  for (const ReceiverList& receivers : deal_into_sweeps(at_offset)) {
    for (std::size_t run = 0; run < measurements.runs().size(); ++run) {
      for (int draw = 0; draw < draws; ++draw) {
        TrainingSweep sweep{.depth_m = measurements.runs()[run].depth_m, .rows = {}};
        for (const std::size_t receiver : receivers) {
          const Role role = fold.roles[run][receiver];
          if (role == Role::test) continue;
          sweep.rows.push_back({.reception = measurements.receive(
                                    run, receiver, {.stream = Stream::training_noise, .draw = draw}),
                                .validates = role == Role::validate});
        }
        if (!sweep.rows.empty()) sweeps.push_back(std::move(sweep));
      }
    }
  }
  return sweeps;
}

TrialResult run_trial(const Trial& trial, const Measurements& measurements, const RangingSettings& settings) {
  const Fold& fold = *trial.fold;
  const auto estimator = make_estimator(trial.kind, settings, measurements.receiver_model());
  RandomEngine random = random_stream(settings.seed, {static_cast<std::uint64_t>(Stream::estimator),
                                                      static_cast<std::uint64_t>(fold.protocol),
                                                      static_cast<std::uint64_t>(fold.number), trial.offset});
  const std::vector<TrainingSweep> sweeps = training_sweeps(measurements, fold, trial.offset, *estimator);

  const auto start = std::chrono::steady_clock::now();
  const TrainingEffort effort = estimator->train(sweeps, random);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {.errors = test_errors(*estimator, trial, measurements),
          .training = {.estimator = std::string(name_of(trial.kind)),
                       .protocol = std::string(name_of(fold.protocol)),
                       .fold = fold.number,
                       .rows = effort.rows,
                       .iterations = effort.iterations,
                       .training_s = elapsed.count()}};
}

}  // namespace endorange
