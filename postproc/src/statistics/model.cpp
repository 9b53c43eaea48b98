#include "statistics/model.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/array_math.hpp"
#include "statistics/numerics.hpp"

namespace endorange {
namespace {

template <class TailsAt>
double a2_from_tails(const Sample& sample, const TailsAt& tails_at) {
  double rank = 0;
  double sum = 0;
  for (std::size_t i = 0; i < sample.values.size(); ++i) {
    const double count = sample.counts[i];
    const double middle = (rank + count / 2) / sample.size;  // The ties' mean plotting position.
    const LogTails tails = tails_at(i);
    sum -= count * (1 + 2 * (middle * tails.below + (1 - middle) * tails.above));
    rank += count;
  }
  return sum;
}

}  // namespace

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
  return a2_from_tails(
      sample, [&](std::size_t i) { return model.log_tails(distribution.parameters, sample.values[i]); });
}

double quick_anderson_darling(const Distribution& distribution, const Sample& sample) {
  constexpr double far_tail =
      -14;  // Beyond e to this power, too few of a quick probability's digits are right.
  const FamilyModel& model = model_of(distribution.family);
  std::vector<double> below;
  if (model.probabilities != nullptr) below = model.probabilities(distribution.parameters, sample.values);
  if (below.empty()) return anderson_darling(distribution, sample);
  std::vector<double> above(below.size());
  for (std::size_t i = 0; i < below.size(); ++i) {
    above[i] = std::max(smallest_exact_probability, 1 - below[i]);
    below[i] = std::max(smallest_exact_probability, below[i]);
  }
  log_each(below);
  log_each(above);
  return a2_from_tails(sample, [&](std::size_t i) {
    return std::min(below[i], above[i]) > far_tail
               ? LogTails{below[i], above[i]}
               : model.log_tails(distribution.parameters, sample.values[i]);
  });
}

}  // namespace endorange
