#include "statistics/model.hpp"

#include <cmath>

namespace endorange {

const FamilyModel& model_of(Family family) {
  static constexpr std::array<const FamilyModel*, all_families.size()> models{
      &gev_model,         &lognormal_model, &weibull_model, &normal_model,  &gamma_model,
      &exponential_model, &rayleigh_model,  &rician_model,  &nakagami_model};
  return *models.at(static_cast<std::size_t>(family));
}

LogTails tails_from_lower(double log_below) { return {log_below, std::log1p(-std::exp(log_below))}; }

double cumulative_probability(const Distribution& distribution, double x) {
  const FamilyModel& model = model_of(distribution.family);
  if (model.positive && x <= 0) return 0;
  return std::exp(model.log_tails(distribution.parameters, x).below);
}

double anderson_darling(const Distribution& distribution, const Sample& sample) {
  const FamilyModel& model = model_of(distribution.family);
  double rank = 0;
  double sum = 0;
  for (std::size_t i = 0; i < sample.values.size(); ++i) {
    const double count = sample.counts[i];
    const double middle = (rank + count / 2) / sample.size;  // The ties' mean plotting position.
    const LogTails tails = model.log_tails(distribution.parameters, sample.values[i]);
    sum -= count * (1 + 2 * (middle * tails.below + (1 - middle) * tails.above));
    rank += count;
  }
  return sum;
}

}  // namespace endorange
