// GEV, Weibull, exponential and Rayleigh: each is a monotone function of one exponential variable.

#include <algorithm>
#include <boost/random/exponential_distribution.hpp>
#include <cmath>
#include <limits>

#include "endorange/support/constants.hpp"
#include "statistics/array_math.hpp"
#include "statistics/model.hpp"
#include "statistics/numerics.hpp"

namespace endorange {
namespace {

double draw_exponential(RandomEngine& engine) { return boost::random::exponential_distribution<>()(engine); }

/// The tails of a standard exponential variable at exp(log_t).
LogTails exponential_tails(double log_t) {
  const double t = std::exp(log_t);
  return {t < smallest_exact_probability ? log_t : std::log(-std::expm1(-t)), -t};
}

double log1p_over(double factor, double x) { return factor == 0 ? x : std::log1p(factor * x) / factor; }
double expm1_over(double factor, double x) { return factor == 0 ? x : std::expm1(factor * x) / factor; }

/// Gumbel's distribution, F = exp(-exp(-rate w - log_mean)).
struct GumbelFit {
  double rate = 0;
  double log_mean = 0;  ///< Of exp(-rate w) over the sample.
  double mean_log_density = 0;
  double sample_mean = 0;
};

/// The least of `w` is 0, so nothing overflows. The likelihood is concave in the rate.
GumbelFit fit_gumbel(const Sample& w, double least_rate = 0) {
  const PowerSums plain = power_sums(w);
  const double mean = plain.mean();
  struct {
    double rate, total, mean, variance;
  } tilted{};  // The moments of w under the weights exp(-rate w).
  const auto score = [&](double rate) {
    const PowerSums sums = power_sums(w, rate);
    tilted = {rate, sums.total, sums.mean(), sums.variance()};
    return ValueAndSlope{1 / rate - mean + tilted.mean, -1 / (rate * rate) - tilted.variance};
  };
  double rate = least_rate;
  // The root has rate * mean between 1 and 1 + log n.
  if (least_rate * mean <= 1 || score(least_rate).value > 0) {
    rate =
        newton_root(score, pi / std::sqrt(6 * plain.variance()), 0.9 / mean, (2 + std::log(w.size)) / mean);
  }
  const double step = rate - tilted.rate;  // Newton's last step is too small to need another pass.
  const double log_mean = std::log(tilted.total / w.size) - step * (tilted.mean - step * tilted.variance / 2);
  return {rate, log_mean, std::log(rate) - rate * mean - log_mean - 1, mean};
}

/// The GEV likelihood at its best for each place of the distribution's end. With z the values scaled to run
/// from 0 to 1, w = log(1 + (e^bend - 1) z) / bend follows Gumbel's distribution, and shape = bend / rate.
/// Every bend is feasible, and neither the data's location nor their scale matters.
class GevProfile {
 public:
  explicit GevProfile(const Sample& sample)
      : lowest_(sample.lowest()),
        range_(sample.highest() - lowest_),
        z_(sample.mapped([this](double x) { return (x - lowest_) / range_; })),
        w_(z_) {}

  double height(double bend) {
    const GumbelFit gumbel = fit_at(bend);
    return gumbel.mean_log_density + std::log(expm1_over(bend, 1)) - bend * gumbel.sample_mean;
  }

  Parameters parameters(double bend) {
    const GumbelFit gumbel = fit_at(bend);
    const double location_w = -gumbel.log_mean / gumbel.rate;
    const double stretch = range_ / expm1_over(bend, 1);
    return {lowest_ + stretch * expm1_over(bend, location_w),
            stretch * std::exp(bend * location_w) / gumbel.rate,
            std::max(bend / gumbel.rate, lowest_gev_shape)};
  }

 private:
  GumbelFit fit_at(double bend) {
    if (bend == 0) return fit_gumbel(z_);
    std::ranges::transform(z_.values, w_.values.begin(),
                           [factor = std::expm1(bend)](double z) { return factor * z; });
    log1p_each(w_.values);
    for (double& w : w_.values) w *= 1 / bend;
    return fit_gumbel(w_, -bend);  // Keeps the shape at -1 or above.
  }

  double lowest_;
  double range_;
  Sample z_;
  Sample w_;
};

std::optional<Parameters> fit_gev(const Sample& sample) {
  constexpr std::array bends{-19.0, -14.0, -10.0, -7.5, -5.5, -4.0, -2.0, 0.0,  2.0,
                             4.0,   7.0,   11.0,  16.0, 24.0, 36.0, 54.0, 80.0, 120.0};
  constexpr double always_scanned_to = 7;
  // The upper end lies e^bend ranges above the highest value, and rounding must not close that gap.
  const double resolution = 64 * std::numeric_limits<double>::epsilon() * sample.largest_magnitude();
  const double least_bend = std::max(-23.0, std::log(resolution / (sample.highest() - sample.lowest())));

  GevProfile profile(sample);
  std::vector<CurvePoint> scan{{least_bend, profile.height(least_bend)}};
  for (const double bend : bends) {
    if (bend <= least_bend) continue;
    scan.push_back({bend, profile.height(bend)});
    if (bend >= always_scanned_to && scan.back().height < scan[scan.size() - 2].height) break;
  }
  // Far to the right the likelihood always grows again, as a spike forms on the lowest value. That is no fit.
  const auto peak = highest_peak([&](double bend) { return profile.height(bend); }, scan);
  if (!peak && profile.height(2) > profile.height(0)) return std::nullopt;
  return profile.parameters(peak && peak->height > scan.front().height ? peak->at : least_bend);
}

/// log(-log F), which is infinite beyond the distribution's end.
double gev_log_t(const Parameters& gev, double x) {
  const auto [location, scale, shape] = gev;
  const double z = (x - location) / scale;
  return shape * z <= -1 ? std::copysign(std::numeric_limits<double>::infinity(), shape)
                         : -log1p_over(shape, z);
}

double gev_log_density(const Parameters& gev, double x) {
  const double log_t = gev_log_t(gev, x);
  return (1 + gev[2]) * log_t - std::exp(log_t) - std::log(gev[1]);
}

std::vector<double> gev_probabilities(const Parameters& gev, const std::vector<double>& values) {
  constexpr double largest_log_t = 700;
  if (gev[2] == 0 || gev_log_t(gev, values.front()) > largest_log_t ||
      std::isinf(gev_log_t(gev, values.back())))
    return {};
  std::vector<double> result = values;
  for (double& x : result) x = gev[2] * ((x - gev[0]) / gev[1]);
  log1p_each(result);
  for (double& x : result) x /= -gev[2];
  exp_each(result);
  for (double& t : result) t = -t;
  exp_each(result);
  return result;
}

std::optional<Parameters> fit_weibull(const Sample& sample) {
  const GumbelFit gumbel =
      fit_gumbel(sample.mapped([&](double x) { return std::log(sample.highest() / x); }));
  return Parameters{gumbel.rate, sample.highest() * std::exp(gumbel.log_mean / gumbel.rate)};
}

Parameters same_weibull(const Parameters& weibull) { return weibull; }
Parameters exponential_as_weibull(const Parameters& exponential) { return {1, exponential[0]}; }
Parameters rayleigh_as_weibull(const Parameters& rayleigh) { return {2, std::numbers::sqrt2 * rayleigh[0]}; }

template <Parameters (*as_weibull)(const Parameters&)>
constexpr FamilyModel weibull_kind(std::optional<Parameters> (*fit)(const Sample&)) noexcept {
  return {.fit = fit,
          .log_density =
              [](const Parameters& own, double x) {
                const Parameters weibull = as_weibull(own);
                const double log_t = weibull[0] * std::log(x / weibull[1]);
                return std::log(weibull[0] / x) + log_t - std::exp(log_t);
              },
          .log_tails =
              [](const Parameters& own, double x) {
                const Parameters weibull = as_weibull(own);
                return exponential_tails(weibull[0] * std::log(x / weibull[1]));
              },
          .draw =
              [](const Parameters& own, RandomEngine& engine) {
                const Parameters weibull = as_weibull(own);
                return weibull[1] * std::pow(draw_exponential(engine), 1 / weibull[0]);
              },
          .standardised =
              [](const Parameters& /*any*/) {
                return Parameters{1, 1};
              }};
}

std::optional<Parameters> fit_exponential(const Sample& sample) { return Parameters{sample.mean()}; }

std::optional<Parameters> fit_rayleigh(const Sample& sample) {
  return Parameters{std::sqrt(sample.mean_of([](double x) { return x * x; }) / 2)};
}

}  // namespace

const FamilyModel gev_model{
    .fit = fit_gev,
    .log_density = gev_log_density,
    .log_tails = [](const Parameters& gev,
                    double x) { return exponential_tails(gev_log_t(gev, x)).swapped(); },
    .draw =
        [](const Parameters& gev, RandomEngine& engine) {
          return gev[0] + gev[1] * expm1_over(gev[2], -std::log(draw_exponential(engine)));
        },
    .standardised =
        [](const Parameters& gev) {
          return Parameters{0, 1, gev[2]};
        },
    .probabilities = gev_probabilities,
    .positive = false};
const FamilyModel weibull_model = weibull_kind<same_weibull>(fit_weibull);
const FamilyModel exponential_model = weibull_kind<exponential_as_weibull>(fit_exponential);
const FamilyModel rayleigh_model = weibull_kind<rayleigh_as_weibull>(fit_rayleigh);

}  // namespace endorange
