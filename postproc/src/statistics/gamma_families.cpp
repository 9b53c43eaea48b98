// Gamma and Nakagami: x or x² follows a gamma distribution. Everything is written in the logarithm of the
// ratio to the mean, because the textbook terms cancel for a narrow sample, whose shape may pass 1e13.

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <cmath>
#include <vector>

#include "endorange/support/constants.hpp"
#include "statistics/array_math.hpp"
#include "statistics/model.hpp"
#include "statistics/numerics.hpp"

namespace endorange {
namespace {

/// From here on, Stirling's series and Wilson and Hilferty's normal cube root are right to 1e-7 or better.
constexpr double large_gamma_shape = 1e5;

/// ratio - 1 - log(ratio).
double excess_over_log(double log_ratio) { return std::expm1(log_ratio) - log_ratio; }

/// Solves log(shape) - digamma(shape) = log(mean) - mean(log).
double fit_gamma_shape(const Sample& sample, double mean) {
  const double spread = sample.mean_of([mean](double y) { return excess_over_log(std::log(y / mean)); });
  const double if_large = 1 / (2 * spread) + 1.0 / 6;
  if (if_large > large_gamma_shape || !std::isfinite(spread)) return if_large;
  const auto equation = [spread](double shape) {
    return ValueAndSlope{std::log(shape) - boost::math::digamma(shape, FastMath()) - spread,
                         1 / shape - boost::math::trigamma(shape, FastMath())};
  };
  return newton_root(equation, if_large, 0.45 / spread, 1.1 / spread);
}

/// Of log(y / mean).
double log_density_of_log_ratio(double shape, double log_ratio) {
  const double at_mean = shape > large_gamma_shape
                             ? std::log(shape / (2 * pi)) / 2 - 1 / (12 * shape)
                             : shape * std::log(shape) - shape - boost::math::lgamma(shape, FastMath());
  return at_mean - shape * excess_over_log(log_ratio);
}

LogTails gamma_tails(double shape, double ratio) {
  const double log_ratio = std::log(ratio);
  if (shape > large_gamma_shape) {
    return standard_normal_tails(3 * std::sqrt(shape) * (std::expm1(log_ratio / 3) + 1 / (9 * shape)));
  }
  const double y = shape * ratio;
  const bool low = ratio < 1;
  const double tail =
      low ? boost::math::gamma_p(shape, y, FastMath()) : boost::math::gamma_q(shape, y, FastMath());
  const double log_tail = tail > smallest_exact_probability ? std::log(tail)
                                                            : log_density_of_log_ratio(shape, log_ratio) -
                                                                  std::log(std::abs(y - shape) + ratio);
  return low ? tails_from_lower(log_tail) : tails_from_lower(log_tail).swapped();
}

/// Of rising `ratios` to the mean, by the incomplete gamma function's power series.
std::vector<double> gamma_probabilities(double shape, std::vector<double> ratios) {
  if (shape > longest_series || shape * ratios.back() > longest_series || !std::isnormal(ratios.front()))
    return {};
  std::vector<double> factors = ratios;
  log_each(factors);
  const double at_mean = log_density_of_log_ratio(shape, 0) - std::log(shape);
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    factors[i] = at_mean + shape * (factors[i] + 1 - ratios[i]);
    ratios[i] *= shape;
  }
  exp_each(factors);
  power_series_each(ratios, [shape](double k) { return 1 / (shape + k); });
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] *= factors[i];
  return ratios;
}

Parameters shape_alone(const Parameters& parameters) { return {parameters[0], 1}; }

double draw_gamma_ratio(double shape, RandomEngine& engine) {
  if (shape <= large_gamma_shape) return boost::random::gamma_distribution<>(shape, 1 / shape)(engine);
  return std::pow(1 - 1 / (9 * shape) + draw_standard_normal(engine) / (3 * std::sqrt(shape)), 3);
}

std::optional<Parameters> fit_gamma(const Sample& sample) {
  const double mean = sample.mean();
  const double shape = fit_gamma_shape(sample, mean);
  return Parameters{shape, mean / shape};
}

double gamma_log_density(const Parameters& gamma, double x) {
  return log_density_of_log_ratio(gamma[0], std::log(x / (gamma[0] * gamma[1]))) - std::log(x);
}

std::optional<Parameters> fit_nakagami(const Sample& sample) {
  const Sample squares = sample.mapped([](double x) { return x * x; });
  const double omega = squares.mean();
  return Parameters{fit_gamma_shape(squares, omega), omega};
}

double nakagami_log_density(const Parameters& nakagami, double x) {
  return log_density_of_log_ratio(nakagami[0], std::log(x * x / nakagami[1])) + std::log(2 / x);
}

}  // namespace

const FamilyModel gamma_model{
    .fit = fit_gamma,
    .log_density = gamma_log_density,
    .log_tails = [](const Parameters& gamma,
                    double x) { return gamma_tails(gamma[0], x / (gamma[0] * gamma[1])); },
    .draw = [](const Parameters& gamma,
               RandomEngine& engine) { return gamma[0] * gamma[1] * draw_gamma_ratio(gamma[0], engine); },
    .standardised = shape_alone,
    .probabilities =
        [](const Parameters& gamma, const std::vector<double>& values) {
          std::vector<double> ratios = values;
          for (double& x : ratios) x /= gamma[0] * gamma[1];
          return gamma_probabilities(gamma[0], std::move(ratios));
        }};

const FamilyModel nakagami_model{
    .fit = fit_nakagami,
    .log_density = nakagami_log_density,
    .log_tails = [](const Parameters& nakagami,
                    double x) { return gamma_tails(nakagami[0], x * x / nakagami[1]); },
    .draw =
        [](const Parameters& nakagami, RandomEngine& engine) {
          return std::sqrt(nakagami[1] * draw_gamma_ratio(nakagami[0], engine));
        },
    .standardised = shape_alone,
    .probabilities =
        [](const Parameters& nakagami, const std::vector<double>& values) {
          std::vector<double> ratios = values;
          for (double& x : ratios) x *= x / nakagami[1];
          return gamma_probabilities(nakagami[0], std::move(ratios));
        }};

}  // namespace endorange
