#include "statistics/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "endorange/support/parallel.hpp"

namespace endorange {
namespace {

/// The distribution of A² settles as 1/n: for the normal family the 5 % point is then within 0.2 % of its
/// limit.
constexpr double settled_size = 500;

/// Simulated samples are rounded to origin + k step, for whole k, unless the step is 0.
struct ResamplePlan {
  std::int64_t size = 0;
  double origin = 0;
  double step = 0;
};

/// A positive family was fitted because no value had been rounded to zero, so the same holds of resamples.
Sample draw_resample(const Distribution& distribution, const ResamplePlan& plan, RandomEngine& engine) {
  constexpr int most_draws_per_value = 100;
  const FamilyModel& model = model_of(distribution.family);
  const auto [size, origin, step] = plan;
  const double lowest_index = step > 0 ? std::min(0.0, std::ceil(grid_tolerance - origin / step)) : 0;
  std::vector<double> values;
  values.reserve(size);
  for (std::int64_t draws = 0; std::ssize(values) < size; ++draws) {
    double value = model.draw(distribution.parameters, engine);
    if (draws > most_draws_per_value * size || !std::isfinite(value)) return {};
    if (step > 0) {
      const double index = std::round((value - origin) / step);
      value = model.positive && index < lowest_index ? 0 : origin + index * step;
    }
    if (value > 0 || !model.positive) values.push_back(value);
  }
  return make_sample(std::move(values));
}

/// Against its own fit. Empty if, several times running, there is no such fit.
std::optional<double> a2_of_resample(const Distribution& distribution, const ResamplePlan& plan,
                                     RandomEngine& engine) {
  constexpr int attempts = 20;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const Sample sample = draw_resample(distribution, plan, engine);
    if (sample.values.size() < 2) continue;
    const auto refitted = model_of(distribution.family).fit(sample);
    if (!refitted) continue;
    const double a2 = quick_anderson_darling({distribution.family, *refitted}, sample);
    if (std::isfinite(a2)) return a2;
  }
  return std::nullopt;
}

using SimulatedA2 = std::vector<std::optional<double>>;

SimulatedA2 simulate_a2(const Distribution& distribution, const ResamplePlan& plan,
                        const FitSettings& settings) {
  SimulatedA2 simulated(settings.resamples);
  parallel_for(simulated.size(), [&](std::size_t resample) {
    RandomEngine engine =
        random_stream(settings.seed, {static_cast<std::uint64_t>(distribution.family), resample});
    simulated[resample] = a2_of_resample(distribution, plan, engine);
  });
  std::erase(simulated, std::nullopt);
  return simulated;
}

/// Without rounding, A² depends on a family's shape alone, and most have none. A study's estimators are
/// tested with the same seeds, so what one has simulated is kept for the others.
SimulatedA2 unrounded_a2(const Distribution& distribution, double sample_size, const FitSettings& settings) {
  constexpr std::size_t most_kept_values = 1'000'000;
  static std::mutex mutex;
  static std::map<std::tuple<Family, Parameters, std::int64_t, int, std::uint64_t>, SimulatedA2> kept;
  static std::size_t kept_values = 0;
  const Distribution standard{distribution.family,
                              model_of(distribution.family).standardised(distribution.parameters)};
  const auto size = static_cast<std::int64_t>(std::min(sample_size, settled_size));
  const std::tuple key(standard.family, standard.parameters, size, settings.resamples, settings.seed);
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = kept.find(key); found != kept.end()) return found->second;
  }
  SimulatedA2 simulated = simulate_a2(standard, {size}, settings);
  const std::scoped_lock lock(mutex);
  kept_values += settings.resamples;
  if (kept_values > most_kept_values) {
    kept.clear();
    kept_values = settings.resamples;
  }
  kept.emplace(key, simulated);
  return simulated;
}

std::optional<double> share_as_large(double a2, const SimulatedA2& simulated, int resamples) {
  if (2 * std::ssize(simulated) < resamples) return std::nullopt;
  // A rounded resample can repeat the data; rounding errors must not decide whether it counts.
  const double threshold = a2 * (1 - 1e-6);
  const auto as_large = std::ranges::count_if(simulated, [=](const auto& each) { return each >= threshold; });
  return static_cast<double>(1 + as_large) / static_cast<double>(1 + simulated.size());
}

/// Rounding the resamples too adds no chance to the p-value. But it takes the fit to rounded values for the
/// truth, which holds only while the ties add little to A²: about n times the sum of the cubed shares. A
/// family that starts at zero is biased sooner, having no location to take up a shift.
bool can_round_resamples(Family family, const Sample& sample, const Rounding& rounding) {
  const double most_from_ties = model_of(family).positive ? 2 : 10;
  double cubes = 0;
  for (const RoundingCell& cell : rounding.cells) cubes += cell.count * cell.count * cell.count;
  return rounding.step > 0 && sample.size <= settled_size &&
         cubes <= most_from_ties * sample.size * sample.size;
}

}  // namespace

std::optional<double> resampled_p_value(const Fit& fit, const Sample& sample, const Rounding& rounding,
                                        const FitSettings& settings) {
  if (can_round_resamples(fit.distribution.family, sample, rounding)) {
    const ResamplePlan plan{static_cast<std::int64_t>(sample.size), sample.lowest(), rounding.step};
    return share_as_large(fit.a2, simulate_a2(fit.distribution, plan, settings), settings.resamples);
  }
  RandomEngine engine = random_stream(settings.seed, {static_cast<std::uint64_t>(fit.distribution.family)});
  const auto tested = rounding.cells.empty() ? std::optional(UnroundedFit{fit.distribution, fit.a2})
                                             : fit_unrounded(fit.distribution, rounding, engine);
  if (!tested) return std::nullopt;
  return share_as_large(tested->a2, unrounded_a2(tested->distribution, sample.size, settings),
                        settings.resamples);
}

}  // namespace endorange
