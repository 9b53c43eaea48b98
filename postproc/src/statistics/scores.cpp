#include "endorange/postproc/statistics/scores.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace endorange {

ErrorScore score_errors(std::span<const double> errors) {
  double sum = 0;
  double squares = 0;
  std::vector<double> magnitudes;
  magnitudes.reserve(errors.size());
  for (const double error : errors) {
    sum += error;
    squares += error * error;
    magnitudes.push_back(std::abs(error));
  }
  std::ranges::sort(magnitudes);
  const auto n = static_cast<double>(errors.size());
  return {errors.size(), std::sqrt(squares / n), sum / n, sorted_quantile(magnitudes, 0.9)};
}

double sorted_quantile(std::span<const double> sorted, double probability) {
  const double position = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - std::floor(position));
}

}  // namespace endorange
