#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/postproc/statistics/sample_statistics.hpp"
#include "endorange/ranging/estimates.hpp"

namespace endorange {

inline constexpr std::size_t fewest_tested_errors = 20;

struct StatisticsSettings {
  FitSettings fit{};
  int depth_resamples = 0;        ///< In place of `fit.resamples`, for the many tests of single depths.
  std::size_t most_tested = 200;  ///< Independent errors in one test.
};

/// Without curves.
struct DepthStatistics : SampleStatistics {
  double depth_mm = 0;
};

struct PlaceScore {
  double depth_mm = 0;
  double height_mm = 0;
  double rmse_mm = 0;
};

struct HeightScore {
  double height_mm = 0;
  double rmse_mm = 0;
};

/// Whether even the 90th percentile is a miss.
[[nodiscard]] constexpr bool too_many_flags(std::size_t flagged, std::size_t answers) {
  return 10 * flagged > answers;
}

struct IntervalScore {
  double coverage = 0;  ///< The share of answers that are not flagged and whose interval holds the depth.
  double median_width_mm = 0;
  std::size_t flagged = 0;
};

/// The errors of one estimator under one protocol, in mm. The distributions are of the absolute error, and
/// the scores' margins come from resampling noise draws, or bodies where those are held out. There, many
/// depths are pooled into bands. In the percentiles a flagged answer counts as off by the depths' whole span.
struct ErrorStatistics : SampleStatistics {
  std::string estimator;
  std::string protocol;
  std::size_t receivers = 1;  ///< The most that one answer uses.
  std::optional<StrengthErrorScore> with_strength_error;
  ErrorScore constant_guess_mm;  ///< On the same rows.
  std::optional<IntervalScore> intervals;
  std::vector<DepthStatistics> by_depth;
  std::vector<HeightScore> by_height;
  std::vector<PlaceScore> by_place;

  [[nodiscard]] bool has_too_many_flags() const {
    return intervals && too_many_flags(intervals->flagged, score.n);
  }
};

/// The mean effort of one network's trainings under one protocol.
struct TrainingSummary {
  std::string estimator;
  std::string protocol;
  int trainings = 0;
  double rows = 0;
  double iterations = 0;
  double training_s = 0;
};

/// At most `most` absolute errors in mm, each from a depth and receiver drawn at random, with a noise draw
/// of its own. `errors` are those of one estimator and protocol.
[[nodiscard]] std::vector<double> independent_errors_mm(std::span<const RangeError* const> errors,
                                                        std::size_t most, std::uint64_t seed);

/// One for each estimator and protocol, in the order of the errors. Uses OpenMP's threads. Receivers that
/// have no entry in `heights_m` are left out of the scores by height and place.
[[nodiscard]] std::vector<ErrorStatistics> error_statistics(const Estimates& estimates,
                                                            const StatisticsSettings& settings,
                                                            std::span<const double> heights_m = {});

[[nodiscard]] std::vector<TrainingSummary> summarise_training(std::span<const TrainingRecord> records);

/// The lowest RMSE under the strictest protocol, since a random split underestimates the error. One with
/// too many flags counts last. Null if there are none.
[[nodiscard]] const ErrorStatistics* best_estimator(std::span<const ErrorStatistics> statistics);

}  // namespace endorange
