#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace endorange {

/// In the unit of the errors.
struct ErrorMeasures {
  double rmse = 0;
  double bias = 0;  ///< The mean error.
  double p50 = 0;   ///< The percentiles are of the absolute error.
  double p90 = 0;
  double p95 = 0;
};

struct ErrorScore : ErrorMeasures {
  std::size_t n = 0;
  std::optional<ErrorMeasures> margins;  ///< Half-widths of the 95 % confidence intervals.
};

inline constexpr std::size_t fewest_units_for_margins = 3;

/// Without margins. `errors` must not be empty.
[[nodiscard]] ErrorScore score_errors(std::span<const double> errors);

/// With margins, from resampling whole units, if there are enough. `units` has a label for each error:
/// errors of one unit may depend on each other, and those of different units must not.
[[nodiscard]] ErrorScore score_errors(std::span<const double> errors, std::span<const std::size_t> units,
                                      std::uint64_t seed);

/// Interpolates linearly between the values, which rise, as NumPy and R do by default.
[[nodiscard]] double sorted_quantile(std::span<const double> sorted, double probability);

}  // namespace endorange
