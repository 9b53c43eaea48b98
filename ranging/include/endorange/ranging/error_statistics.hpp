#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/postproc/statistics/fits.hpp"
#include "endorange/postproc/statistics/scores.hpp"
#include "endorange/ranging/estimates.hpp"

namespace endorange {

inline constexpr std::size_t fewest_tested_errors = 20;

struct DepthScore {
  double depth_mm = 0;
  ErrorScore score_mm;
};

struct CdfPoint {
  double error_mm = 0;
  double probability = 0;
};

/// The errors of one estimator under one protocol. The distributions are of the absolute error in mm.
struct ErrorStatistics {
  std::string estimator;
  std::string protocol;
  ErrorScore score_mm{};
  ErrorScore constant_guess_mm{};  ///< On the same rows.
  std::vector<DepthScore> by_depth{};

  SampleFits all{};                    ///< Fitted to every error. They are not independent, so without tests.
  std::optional<SampleFits> tested{};  ///< Fitted to independent errors, and tested.
  std::string untested_because{};

  std::vector<CdfPoint> empirical_cdf{};  ///< A few hundred of the errors, the extremes included.
  std::vector<std::vector<CdfPoint>>
      fitted_cdfs{};  ///< One for each of `all.fits`, up to nearly every error.

  /// The family's fit to the independent errors, if there is one.
  [[nodiscard]] const Fit* test_of(Family family) const;
};

/// At most `most` absolute errors in mm, each from a depth and receiver drawn at random, with a noise draw
/// of its own. `errors` are those of one estimator and protocol.
[[nodiscard]] std::vector<double> independent_errors_mm(std::span<const RangeError* const> errors,
                                                        std::size_t most, std::uint64_t seed);

/// One for each estimator and protocol, in the order of the errors. Uses OpenMP's threads.
[[nodiscard]] std::vector<ErrorStatistics> error_statistics(const Estimates& estimates,
                                                            const FitSettings& settings,
                                                            std::size_t most_tested);

/// The lowest RMSE under the strictest protocol, since a random split flatters. Null if there are none.
[[nodiscard]] const ErrorStatistics* best_estimator(std::span<const ErrorStatistics> statistics);

}  // namespace endorange
