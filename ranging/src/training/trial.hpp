#pragma once

#include <cstddef>
#include <vector>

#include "samples/folds.hpp"
#include "samples/measurements.hpp"

namespace endorange {

/// One estimator, trained and tested on one fold's receivers at one offset; a coherent one uses all.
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

/// How many errors one noise draw gives.
[[nodiscard]] std::size_t test_rows(const Trial& trial, const Measurements& measurements);

[[nodiscard]] TrialResult run_trial(const Trial& trial, const Measurements& measurements,
                                    const RangingSettings& settings);

}  // namespace endorange
