#include "statistics/rounding.hpp"

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <cmath>
#include <numeric>

namespace endorange {
namespace {

/// Arithmetic on rounded values, such as a subtraction, leaves copies that differ in their last bits.
Sample with_copies_joined(const Sample& sample) {
  Sample joined;
  for (std::size_t i = 0; i < sample.values.size(); ++i) {
    const bool is_copy =
        i > 0 && sample.values[i] - sample.values[i - 1] < 1e-13 * sample.largest_magnitude();
    joined.add(is_copy ? joined.highest() : sample.values[i], sample.counts[i]);
  }
  return joined;
}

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

std::optional<double> even_step(std::vector<double> gaps) {
  constexpr int most_steps_in_least_gap = 5;
  std::ranges::sort(gaps);
  for (int parts = 1; parts <= most_steps_in_least_gap && !gaps.empty(); ++parts) {
    if (const auto step = common_step(gaps, gaps.front() / parts)) return step;
  }
  return std::nullopt;
}

/// How often the rarer of the two values around a gap is repeated.
double repeats_around(const Sample& sample, std::size_t gap) {
  return std::min(sample.counts[gap], sample.counts[gap + 1]) - 1;
}

/// Whether some gap between ties skips more points of an even grid than chance would leave empty.
bool skips_points(const Sample& sample, const std::vector<double>& gaps, double step) {
  constexpr double too_many_missing = 8;  // Chance does this to fewer than one gap in a thousand.
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if ((std::round(gaps[i] / step) - 1) * repeats_around(sample, i) >= too_many_missing) return true;
  }
  return false;
}

/// Beside a tie a gap is one step, though no wider than the gaps around it. Elsewhere the steps cannot be
/// seen, and do not affect A².
std::vector<RoundingCell> uneven_cells(const Sample& points, const std::vector<double>& gaps) {
  const auto seen_step = [&](std::size_t gap) {
    if (gap >= gaps.size() || points.counts[gap] + points.counts[gap + 1] < 3) return 0.0;
    return std::min(gaps[gap],
                    std::max(gaps[gap == 0 ? 0 : gap - 1], gaps[std::min(gap + 1, gaps.size() - 1)]));
  };
  std::vector<RoundingCell> cells(points.values.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    double below = i == 0 ? 0 : seen_step(i - 1), above = seen_step(i);
    if (below == 0) below = i == 0 ? above : std::min(above, gaps[i - 1]);
    if (above == 0) above = i == gaps.size() ? below : std::min(below, gaps[i]);
    const double value = points.values[i];
    cells[i] = {value - below / 2, value, value + above / 2, points.counts[i]};
  }
  return cells;
}

/// Deals a cell's values to its halves by their probabilities, and so on until the ties that remain add less
/// than 0.01 to A². The time then grows only as the root of the sample's size.
void spread_cell(const RoundingCell& cell, const Distribution& distribution, double size,
                 RandomEngine& engine, Sample& sample) {
  struct Stretch {
    RoundingCell cell;
    double below_low, below_high;
    int halvings_left;
  };
  const auto below = [&](double x) { return cumulative_probability(distribution, x); };
  std::vector<Stretch> pending{{cell, below(cell.low), below(cell.high), 40}};
  while (!pending.empty()) {
    const auto [part, below_low, below_high, halvings_left] = pending.back();
    pending.pop_back();
    const double probability = below_high - below_low;
    const double tails = below_high * (1 - below_low);
    if (halvings_left == 0 || !(probability > 0.1 * std::sqrt(tails / size))) {
      sample.add(sample.values.empty() ? part.value : std::max(part.value, sample.highest()), part.count);
      continue;
    }
    const double middle = std::midpoint(part.low, part.high), below_middle = below(middle);
    const double share = std::clamp((below_middle - below_low) / probability, 0.0, 1.0);
    const auto lower = static_cast<double>(
        boost::random::binomial_distribution<std::int64_t>(std::llround(part.count), share)(engine));
    const auto add_half = [&, left = halvings_left - 1](double low, double high, double count, double from,
                                                        double to) {
      if (count > 0) pending.push_back({{low, std::midpoint(low, high), high, count}, from, to, left});
    };
    add_half(middle, part.high, part.count - lower, below_middle, below_high);
    add_half(part.low, middle, lower, below_low, below_middle);
  }
}

Sample draw_within_cells(const Distribution& distribution, const Rounding& rounding, RandomEngine& engine) {
  double size = 0;
  for (const RoundingCell& cell : rounding.cells) size += cell.count;
  Sample sample;
  // A positive family was fitted because no value had been rounded to zero, so any such were left out.
  const double edge = rounding.cells.front().low;
  if (model_of(distribution.family).positive && edge > 0 && edge < rounding.step) {
    const double lost = std::min(cumulative_probability(distribution, edge), 0.5);
    const auto count = static_cast<double>(
        boost::random::binomial_distribution<std::int64_t>(std::llround(size / (1 - lost)), lost)(engine));
    if (count > 0) spread_cell({0, edge / 2, edge, count}, distribution, size, engine, sample);
  }
  for (RoundingCell cell : rounding.cells) {
    if (model_of(distribution.family).positive) cell.low = std::max(cell.low, 0.0);
    spread_cell(cell, distribution, size, engine, sample);
  }
  return sample;
}

}  // namespace

Rounding find_rounding(const Sample& sample) {
  if (sample.size == static_cast<double>(sample.values.size())) return {};
  const Sample points = with_copies_joined(sample);
  std::vector<double> gaps(points.values.size() - 1);
  std::size_t between_ties = 0;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    gaps[i] = points.values[i + 1] - points.values[i];
    between_ties += repeats_around(points, i) > 0 ? 1 : 0;
  }
  const std::optional<double> step = even_step(gaps);
  // A lone heap of equal values, as at a sensor's limit, is no rounding, and the test is to notice it.
  if (!step && between_ties < 2) return {};
  if (!step || skips_points(points, gaps, *step)) return {0, uneven_cells(points, gaps)};
  Rounding even{*step, std::vector<RoundingCell>(points.values.size())};
  for (std::size_t i = 0; i < even.cells.size(); ++i) {
    const double value = points.values[i];
    even.cells[i] = {value - *step / 2, value, value + *step / 2, points.counts[i]};
  }
  return even;
}

std::optional<UnroundedFit> fit_unrounded(const Distribution& start, const Rounding& rounding,
                                          RandomEngine& engine) {
  constexpr int rounds = 12;  // Each multiplies the start's bias by the share of information that was lost.
  Distribution distribution = start;
  Sample sample;
  for (int round = 0; round < rounds; ++round) {
    sample = draw_within_cells(distribution, rounding, engine);
    const auto parameters = model_of(start.family).fit(sample);
    if (!parameters) return std::nullopt;
    distribution.parameters = *parameters;
    if (std::ranges::equal(sample.values, rounding.cells, {}, {}, &RoundingCell::value)) break;
  }
  const double a2 = anderson_darling(distribution, sample);
  return std::isfinite(a2) ? std::optional(UnroundedFit{distribution, a2}) : std::nullopt;
}

}  // namespace endorange
