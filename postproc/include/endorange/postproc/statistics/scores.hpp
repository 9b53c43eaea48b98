#pragma once

#include <cstddef>
#include <span>

namespace endorange {

/// In the unit of the errors.
struct ErrorScore {
  std::size_t n = 0;
  double rmse = 0;
  double bias = 0;  ///< The mean error.
  double p90 = 0;   ///< Of the absolute error.
};

/// `errors` must not be empty.
[[nodiscard]] ErrorScore score_errors(std::span<const double> errors);

/// Interpolates linearly between the values, which rise, as NumPy and R do by default.
[[nodiscard]] double sorted_quantile(std::span<const double> sorted, double probability);

}  // namespace endorange
