#include "endorange/postproc/statistics/sample_statistics.hpp"

#include <algorithm>
#include <boost/math/tools/rational.hpp>
#include <cmath>
#include <functional>
#include <numeric>

namespace endorange {
namespace {

/// By bisection, in a bracket that grows from [low, high] until it holds the answer.
double fitted_quantile(const Distribution& distribution, double probability, double low, double high) {
  constexpr int most_steps = 48;
  const auto is_below = [&](double x) { return cumulative_probability(distribution, x) < probability; };
  for (int step = 0; step < most_steps && !is_below(low); ++step) low -= high - low;
  for (int step = 0; step < most_steps && is_below(high); ++step) high += high - low;
  for (int step = 0; step < most_steps; ++step) {
    const double middle = std::midpoint(low, high);
    (is_below(middle) ? low : high) = middle;
  }
  return high;
}

}  // namespace

void SampleStatistics::add_curves(std::vector<double> values) {
  constexpr std::size_t curve_points = 400;
  std::ranges::sort(values);
  const auto n = static_cast<double>(values.size());
  const std::size_t points = std::min(values.size(), curve_points);
  for (std::size_t point = 0; point < points; ++point) {
    const std::size_t rank = point * (values.size() - 1) / std::max<std::size_t>(points - 1, 1);
    empirical_cdf.push_back({values[rank], static_cast<double>(rank + 1) / n});
  }
  const double low = sorted_quantile(values, 0.005);
  const double high = sorted_quantile(values, 0.995);
  const double margin = 0.1 * (high > low ? high - low : values.back() - values.front());
  const double from = values.front() < 0 ? low - margin : std::max(low - margin, 0.0);
  for (const Fit& fit : all.fits) {
    FittedCurves& fitted = curves.emplace_back();
    for (std::size_t point = 0; point <= curve_points; ++point) {
      const double value = std::lerp(from, high + margin, static_cast<double>(point) / curve_points);
      fitted.cdf.push_back({value, cumulative_probability(fit.distribution, value)});
    }
    for (const CdfPoint& point : empirical_cdf) {
      fitted.quantiles.push_back(
          fitted_quantile(fit.distribution, point.probability - 0.5 / n, from, high + margin));
    }
  }
}

const Fit* fit_of(const SampleFits& fits, Family family) {
  const auto found =
      std::ranges::find(fits.fits, family, [](const Fit& fit) { return fit.distribution.family; });
  return found == fits.fits.end() ? nullptr : &*found;
}

// Marsaglia and Marsaglia's approximation of the limiting distribution.
double known_parameter_p_value(double a2) {
  using boost::math::tools::evaluate_polynomial;
  constexpr std::array near{2.00012, 0.247105, -0.0649821, 0.0347962, -0.011672, 0.00168691};
  constexpr std::array far{1.0776, -2.30695, 0.43424, -0.082433, 0.008056, -0.0003146};
  if (a2 >= 2) return -std::expm1(-std::exp(evaluate_polynomial(far.data(), a2, far.size())));
  return 1 - std::exp(-1.2337141 / a2) / std::sqrt(a2) * evaluate_polynomial(near.data(), a2, near.size());
}

std::optional<double> suspect_serial_correlation(std::span<const double> values) {
  constexpr double harmless = 0.2;
  constexpr double standard_errors = 4;  // Independent values get this far once in 30,000 samples.
  if (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater{})) return std::nullopt;
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t row) { return values[row]; });
  const auto n = static_cast<double>(values.size());
  std::vector<double> ranks(values.size());  // Centred; ties share their mean.
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && values[order[end]] == values[order[first]]) ++end;
    for (std::size_t i = first; i < end; ++i) ranks[order[i]] = (static_cast<double>(first + end) - n) / 2;
  }
  const double correlation = std::inner_product(ranks.begin() + 1, ranks.end(), ranks.begin(), 0.0) /
                             std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0);
  if (correlation < std::max(harmless, standard_errors / std::sqrt(n))) return std::nullopt;
  return correlation;
}

}  // namespace endorange
