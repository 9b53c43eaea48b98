#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "endorange/support/constants.hpp"
#include "statistics/model.hpp"
#include "statistics/numerics.hpp"

namespace endorange {
namespace {

std::optional<Parameters> fit_normal(const Sample& sample) {
  return Parameters{sample.mean(), std::sqrt(sample.variance())};
}

double normal_log_density(const Parameters& normal, double x) {
  const double z = (x - normal[0]) / normal[1];
  return -z * z / 2 - std::log(normal[1] * std::sqrt(2 * pi));
}

LogTails normal_tails(const Parameters& normal, double x) {
  return standard_normal_tails((x - normal[0]) / normal[1]);
}

double draw_normal(const Parameters& normal, RandomEngine& engine) {
  return normal[0] + normal[1] * draw_standard_normal(engine);
}

Parameters standard_normal(const Parameters& /*any*/) { return {0, 1}; }

}  // namespace

LogTails standard_normal_tails(double z) {
  const double distance = std::abs(z);
  const double tail = std::erfc(distance / std::numbers::sqrt2) / 2;
  const LogTails tails =
      tail > smallest_exact_probability
          ? LogTails{std::log(tail), std::log1p(-tail)}
          : LogTails{normal_log_density({0, 1}, z) - std::log(distance + 1 / distance), 0};  // Mills' ratio.
  return z < 0 ? tails : tails.swapped();
}

double draw_standard_normal(RandomEngine& engine) { return boost::random::normal_distribution<>()(engine); }

const FamilyModel normal_model{.fit = fit_normal,
                               .log_density = normal_log_density,
                               .log_tails = normal_tails,
                               .draw = draw_normal,
                               .standardised = standard_normal,
                               .positive = false};

const FamilyModel lognormal_model{
    .fit =
        [](const Sample& sample) { return fit_normal(sample.mapped([](double x) { return std::log(x); })); },
    .log_density = [](const Parameters& logs,
                      double x) { return normal_log_density(logs, std::log(x)) - std::log(x); },
    .log_tails = [](const Parameters& logs, double x) { return normal_tails(logs, std::log(x)); },
    .draw = [](const Parameters& logs, RandomEngine& engine) { return std::exp(draw_normal(logs, engine)); },
    .standardised = standard_normal};

}  // namespace endorange
