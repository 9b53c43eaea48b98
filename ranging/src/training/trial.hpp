#pragma once

#include <cstddef>
#include <vector>

#include "samples/folds.hpp"
#include "samples/measurements.hpp"

namespace endorange {

/// One estimator, trained and tested on one fold's receivers at one offset; gp uses all offsets.
struct Trial {
  EstimatorKind kind = EstimatorKind::clean;
  const Fold* fold = nullptr;
  std::size_t offset = 0;
  int strength_draws = 0;  ///< For each test row, with an error in the implant's strength.
};

struct TrialResult {
  std::vector<RangeError> errors;
  std::vector<RangeError> with_strength_error;
  TrainingRecord training;
};

/// More heights than 100 are dealt out to several sweeps, since every test row of an estimator with
/// memory needs a sweep of its own.
[[nodiscard]] std::vector<ReceiverList> deal_into_sweeps(const ReceiverList& receivers);

/// The only way from the measurements to an estimator's training: rows that the fold tests never get in.
[[nodiscard]] std::vector<TrainingSweep> training_sweeps(const Measurements& measurements, const Fold& fold,
                                                         const ReceiverList& at_offset,
                                                         const Estimator& estimator,
                                                         const Conditions& conditions);

/// How many errors one noise draw gives.
[[nodiscard]] std::size_t test_rows(const Trial& trial, const Measurements& measurements);

[[nodiscard]] TrialResult run_trial(const Trial& trial, const Measurements& measurements,
                                    const RangingSettings& settings);

}  // namespace endorange
