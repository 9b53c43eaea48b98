#include "statistics/resampling.hpp"

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <cmath>
#include <numeric>

namespace endorange {
namespace {

/// The distribution of A² settles as 1/n: for the normal family the 5 % point is then within 0.2 % of its
/// limit.
constexpr std::int64_t settled_size = 500;
/// Values within this part of a step are on the grid. It allows for steps printed with few digits.
constexpr double grid_tolerance = 0.02;

/// The step near `guess` of which all `gaps`, in rising order, are multiples.
std::optional<double> common_step(const std::vector<double>& gaps, double guess) {
  double step = guess;
  double length = 0;
  double steps = 0;
  for (const double gap : gaps) {
    const double multiple = std::round(gap / step);
    if (std::abs(gap / step - multiple) > grid_tolerance) return std::nullopt;
    length += gap;
    steps += multiple;
    step = length / steps;
  }
  return step;
}

double value_at_rank(const Sample& sample, double rank) {
  std::size_t i = 0;
  for (double passed = sample.counts[0]; passed < rank; passed += sample.counts[i]) ++i;
  return sample.values[i];
}

/// A positive family was fitted because no value had been rounded to zero, so the same holds of resamples.
double lowest_positive_index(const RoundingGrid& grid) {
  return std::min(0.0, std::ceil(grid_tolerance - grid.origin / grid.step));
}

Sample draw_each_value(const Distribution& distribution, const ResamplePlan& plan, RandomEngine& engine) {
  constexpr int most_draws_per_value = 100;
  const FamilyModel& model = model_of(distribution.family);
  const auto [origin, step] = plan.grid;
  const double lowest_index = step > 0 ? lowest_positive_index(plan.grid) : 0;
  std::vector<double> values;
  values.reserve(plan.size);
  for (std::int64_t draws = 0; std::ssize(values) < plan.size; ++draws) {
    double value = model.draw(distribution.parameters, engine);
    if (draws > most_draws_per_value * plan.size || !std::isfinite(value)) return {};
    if (step > 0) {
      const double index = std::round((value - origin) / step);
      value = model.positive && index < lowest_index ? 0 : origin + index * step;
    }
    if (value > 0 || !model.positive) values.push_back(value);
  }
  return make_sample(std::move(values));
}

/// Draws how many values fall on each grid point, by halving. The time depends on the occupied points only.
Sample draw_grid_counts(const Distribution& distribution, const ResamplePlan& plan, RandomEngine& engine) {
  struct Edge {
    double index;  ///< Of the grid point just above it.
    double below;  ///< The probability.
  };
  struct Stretch {
    Edge low, high;
    std::int64_t count;
  };
  const auto edge = [&](double index) {
    return Edge{index,
                cumulative_probability(distribution, plan.grid.origin + (index - 0.5) * plan.grid.step)};
  };
  constexpr double reach = 0x1p50;  // Whole numbers up to here, and their halves, are exact.
  const bool positive = model_of(distribution.family).positive;
  std::vector<Stretch> pending{
      {edge(positive ? lowest_positive_index(plan.grid) : -reach), edge(reach), plan.size}};
  Sample sample;
  while (!pending.empty()) {
    const auto [low, high, count] = pending.back();
    pending.pop_back();
    if (high.index - low.index <= 1) {
      sample.add(plan.grid.origin + low.index * plan.grid.step, static_cast<double>(count));
      continue;
    }
    const Edge middle = edge(std::floor(std::midpoint(low.index, high.index)));
    const double share = std::clamp((middle.below - low.below) / (high.below - low.below), 0.0, 1.0);
    if (std::isnan(share)) return {};
    const std::int64_t lower = boost::random::binomial_distribution<std::int64_t>(count, share)(engine);
    if (lower < count) pending.push_back({middle, high, count - lower});
    if (lower > 0) pending.push_back({low, middle, lower});
  }
  return sample;
}

}  // namespace

RoundingGrid find_rounding_grid(const Sample& sample) {
  constexpr int most_steps_in_least_gap = 5;
  if (sample.size == static_cast<double>(sample.values.size())) return {};
  std::vector<double> gaps;
  for (std::size_t n = 1; n < sample.values.size(); ++n) {
    // Arithmetic on rounded values, such as a subtraction, leaves copies that differ in their last bits.
    const double gap = sample.values[n] - sample.values[n - 1];
    if (gap >= 1e-13 * sample.largest_magnitude()) gaps.push_back(gap);
  }
  std::ranges::sort(gaps);
  for (int parts = 1; parts <= most_steps_in_least_gap && !gaps.empty(); ++parts) {
    if (const auto step = common_step(gaps, gaps.front() / parts)) return {sample.lowest(), *step};
  }
  return {};
}

ResamplePlan plan_resamples(const Sample& sample, const RoundingGrid& grid) {
  const auto size = static_cast<std::int64_t>(sample.size);
  if (size <= settled_size || grid.step == 0) return {std::min(size, settled_size), grid};
  // A fine grid adds to A² in proportion to n step², so fewer values on a coarser one do as well.
  constexpr double steps_between_quartiles = 16;
  const double spread = value_at_rank(sample, 0.75 * sample.size) - value_at_rank(sample, 0.25 * sample.size);
  const double coarsening = spread / steps_between_quartiles / grid.step;
  if (coarsening <= 1) return {size, grid};
  const double fewer = std::max<double>(settled_size, std::floor(sample.size / (coarsening * coarsening)));
  const double step = grid.step * std::sqrt(sample.size / fewer);
  return {static_cast<std::int64_t>(fewer), {std::ceil(grid.origin / step) * step, step}};
}

std::optional<double> resampled_a2(const Distribution& distribution, const ResamplePlan& plan,
                                   RandomEngine& engine) {
  constexpr int attempts = 20;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const Sample sample = plan.size > settled_size ? draw_grid_counts(distribution, plan, engine)
                                                   : draw_each_value(distribution, plan, engine);
    if (sample.values.size() < 2) continue;
    const auto refitted = model_of(distribution.family).fit(sample);
    if (!refitted) continue;
    const double a2 = anderson_darling({distribution.family, *refitted}, sample);
    if (std::isfinite(a2)) return a2;
  }
  return std::nullopt;
}

}  // namespace endorange
