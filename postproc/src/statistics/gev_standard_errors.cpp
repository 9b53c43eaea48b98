#include <algorithm>
#include <cmath>

#include "statistics/model.hpp"

namespace endorange {

std::optional<Parameters> gev_standard_errors(const Parameters& gev, const Sample& sample) {
  const double shape = gev[2];
  if (shape <= -0.5) return std::nullopt;
  const Sample z = sample.mapped([&](double x) { return (x - gev[0]) / gev[1]; });
  // Central differences, with a step far smaller than the gap to the distribution's end.
  const double gap = std::min(1 + shape * z.lowest(), 1 + shape * z.highest()) / std::max(1.0, shape);
  const double step = std::min(1e-4, gap / 300);
  const auto log_likelihood = [&](std::size_t i, double along_i, std::size_t j, double along_j) {
    Parameters moved{0, 1, shape};
    moved.at(i) += along_i;
    moved.at(j) += along_j;
    return z.size * z.mean_of([&](double x) { return gev_model.log_density(moved, x); });
  };
  const auto information = [&](std::size_t i, std::size_t j) {
    return (log_likelihood(i, step, j, -step) + log_likelihood(i, -step, j, step) -
            log_likelihood(i, step, j, step) - log_likelihood(i, -step, j, -step)) /
           (4 * step * step);
  };
  const Parameters own{information(0, 0), information(1, 1), information(2, 2)};
  const Parameters others{information(1, 2), information(0, 2), information(0, 1)};
  double determinant = own[0] * own[1] * own[2] + 2 * others[0] * others[1] * others[2];
  for (std::size_t i = 0; i < 3; ++i) determinant -= own[i] * others[i] * others[i];

  Parameters errors{gev[1], gev[1], 1};
  for (std::size_t i = 0; i < 3; ++i) {
    const double variance = (own[(i + 1) % 3] * own[(i + 2) % 3] - others[i] * others[i]) / determinant;
    if (!std::isnormal(variance) || variance < 0) return std::nullopt;
    errors[i] *= std::sqrt(variance);
  }
  return errors;
}

}  // namespace endorange
