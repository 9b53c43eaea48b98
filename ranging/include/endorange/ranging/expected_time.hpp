#pragma once

#include <cstddef>

#include "endorange/ranging/validation.hpp"

namespace endorange {

/// The two kinds of work that take nearly all of validate_estimators' time.
struct EstimateWork {
  double errors = 0;      ///< Rows of errors.csv.
  double receptions = 0;  ///< Noisy draws of six field components at one receiver.
  double flops = 0;       ///< In the networks' training, with one in single precision counting as a half.
};

/// From the study's size alone. `size.depths` are those at each site, under `offsets` columns of receivers.
[[nodiscard]] EstimateWork expected_estimate_work(const StudySize& size, std::size_t offsets,
                                                  const RangingSettings& settings);

/// The wall time of that work on OpenMP's threads, from a trial of some milliseconds on this machine.
[[nodiscard]] double expected_estimate_s(const EstimateWork& work, const ReceiverModel& receiver,
                                         const FeatureSettings& features);

}  // namespace endorange
