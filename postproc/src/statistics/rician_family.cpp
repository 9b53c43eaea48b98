#include <algorithm>
#include <boost/math/distributions/non_central_chi_squared.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <cmath>
#include <vector>

#include "endorange/support/constants.hpp"
#include "statistics/array_math.hpp"
#include "statistics/model.hpp"
#include "statistics/numerics.hpp"

namespace endorange {
namespace {

/// log(I₀(x) exp(-x)).
double log_scaled_bessel_i0(double x) {
  constexpr double near_overflow = 600;
  if (x < near_overflow) return std::log(boost::math::cyl_bessel_i(0, x, FastMath())) - x;
  return (1 + 0.5 / x + 25 / (48 * x * x)) / (8 * x) - std::log(2 * pi * x) / 2;
}

/// The log density less log(x / sigma²).
double rician_kernel(const Parameters& rician, double x) {
  const double z = (x - rician[0]) / rician[1];
  return log_scaled_bessel_i0(x / rician[1] * (rician[0] / rician[1])) - z * z / 2;
}

/// Its mean over a sample, by the power series of I₀ where that is short.
double mean_rician_kernel(const Parameters& rician, const Sample& sample, double mean_square) {
  const double variance = rician[1] * rician[1];
  const double factor = rician[0] / (2 * variance);
  if (factor * sample.highest() > longest_series)
    return sample.mean_of([&](double x) { return rician_kernel(rician, x); });
  Sample logs = sample.mapped([factor](double x) { return (factor * x) * (factor * x); });
  power_series_each(logs.values, [](double k) { return 1 / (k * k); });
  log_each(logs.values);
  return power_sums(logs).mean() - (mean_square + rician[0] * rician[0]) / (2 * variance);
}

double rician_log_density(const Parameters& rician, double x) {
  return std::log(x / (rician[1] * rician[1])) + rician_kernel(rician, x);
}

/// Every stationary point has nu² + 2 sigma² equal to the mean square, which leaves one unknown:
/// gain = log(1 + K), with K = nu² / 2 sigma². An outlier can give both nu = 0 and a second peak.
std::optional<Parameters> fit_rician(const Sample& sample) {
  const double variance = sample.variance();
  const double mean_square = std::pow(sample.mean(), 2) + variance;
  const auto parameters = [=](double gain) {
    return Parameters{std::sqrt(mean_square * std::abs(std::expm1(-gain))),
                      std::sqrt(mean_square * std::exp(-gain) / 2)};
  };
  const auto height = [&](double gain) {
    return gain + mean_rician_kernel(parameters(gain), sample, mean_square);
  };
  const double highest_gain = std::log(mean_square / variance);  // Since nu is below the mean.
  std::vector<CurvePoint> scan;
  for (const double part : {0.0, 0.002, 0.2, 0.4, 0.6, 0.8, 1.0}) scan.push_back({part * highest_gain});
  scan.push_back({highest_gain + 1});
  for (CurvePoint& point : scan) point.height = height(point.at);
  const auto peak = highest_peak(height, scan);
  return parameters(peak && peak->height > scan.front().height ? peak->at : 0);
}

constexpr double large_rician_ratio = 10;  ///< Of nu to sigma.

/// The tail on the far side of b from a, both in units of sigma. Boost's series grows with a; for large a,
/// the normal tail along the mean is averaged over the component across it, by six-point Gauss-Hermite.
double rician_outer_tail(double a, double b, bool low) {
  if (a < large_rician_ratio) {
    const boost::math::non_central_chi_squared_distribution<double, FastMath> squared(2, a * a);
    return low ? cdf(squared, b * b) : cdf(complement(squared, b * b));
  }
  constexpr std::array<std::array<double, 2>, 3> nodes{{{0.6167065901925941, 0.4088284695560293},
                                                        {1.889175877753711, 0.08861574604191452},
                                                        {3.324257433552119, 0.002555784402056247}}};
  double tail = 0;
  for (const auto& [across, weight] : nodes) {
    const double beyond = std::sqrt(std::max(0.0, b * b - across * across)) - a;
    tail += weight * std::erfc((low ? -beyond : beyond) / std::numbers::sqrt2);
  }
  return tail;
}

LogTails rician_tails(const Parameters& rician, double x) {
  constexpr double far = 30;  // In sigma. Beyond it the tail is the density over its rate of decay.
  const double a = rician[0] / rician[1];
  const double b = x / rician[1];
  const bool low = b * b < a * a + 2;
  const double tail = std::abs(b - a) < far ? rician_outer_tail(a, b, low) : 0;
  const double log_tail = tail > smallest_exact_probability
                              ? std::log(tail)
                              : rician_log_density({a, 1}, b) - std::log(std::abs(b - a) + (low ? 2 / b : 0));
  return low ? tails_from_lower(log_tail) : tails_from_lower(log_tail).swapped();
}

/// The probability that a Poisson count of mean x² / 2 sigma² exceeds one of mean nu² / 2 sigma².
std::vector<double> rician_probabilities(const Parameters& rician, const std::vector<double>& values) {
  const auto half_square = [&](double x) { return (x / rician[1]) * (x / rician[1]) / 2; };
  if (rician[0] >= large_rician_ratio * rician[1] || half_square(values.back()) > longest_series) return {};
  const double mean = half_square(rician[0]);
  std::vector<double> sums(values.size()), factors(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[i] = half_square(values[i]);
    factors[i] = -mean - sums[i];
  }
  exp_each(factors);
  power_series_each(sums, [mean, term = 1.0, total = 1.0](double k) mutable {
    term *= mean / k;
    const double growth = 1 + term / total;
    total += term;
    return growth / (k + 1);
  });
  for (std::size_t i = 0; i < values.size(); ++i) sums[i] *= half_square(values[i]) * factors[i];
  return sums;
}

double draw_rician(const Parameters& rician, RandomEngine& engine) {
  const double along = rician[0] + rician[1] * draw_standard_normal(engine);
  return std::hypot(along, rician[1] * draw_standard_normal(engine));
}

}  // namespace

const FamilyModel rician_model{.fit = fit_rician,
                               .log_density = rician_log_density,
                               .log_tails = rician_tails,
                               .draw = draw_rician,
                               .standardised =
                                   [](const Parameters& rician) {
                                     return Parameters{rician[0] / rician[1], 1};
                                   },
                               .probabilities = rician_probabilities};

}  // namespace endorange
