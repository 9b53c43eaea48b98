#include "endorange/ranging/error_statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <map>
#include <tuple>

#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/random.hpp"

namespace endorange {
namespace {

using ErrorGroup = std::vector<const RangeError*>;

std::vector<ErrorGroup> group_by_estimator_and_protocol(const std::vector<RangeError>& errors) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> positions;
  std::vector<ErrorGroup> groups;
  for (const RangeError& error : errors) {
    const auto [entry, is_new] = positions.try_emplace({error.estimator, error.protocol}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&error);
  }
  return groups;
}

void add_error_scores(ErrorStatistics& statistics, const ErrorGroup& group, double constant_guess_m) {
  std::vector<double> errors_mm;
  std::vector<double> guess_errors_mm;
  std::map<double, std::vector<double>> by_depth;
  for (const RangeError* error : group) {
    errors_mm.push_back(error->error_m() / millimetre);
    guess_errors_mm.push_back((constant_guess_m - error->depth_m) / millimetre);
    // To the nanometre, so that 0.044 m is shown as 44 mm.
    by_depth[std::round(error->depth_m * 1e9) / 1e6].push_back(errors_mm.back());
  }
  statistics.score_mm = score_errors(errors_mm);
  statistics.constant_guess_mm = score_errors(guess_errors_mm);
  for (const auto& [depth_mm, at_depth] : by_depth) {
    statistics.by_depth.push_back({depth_mm, score_errors(at_depth)});
  }
}

void add_error_distributions(ErrorStatistics& statistics, const ErrorGroup& group, FitSettings settings) {
  constexpr std::size_t curve_points = 400;
  std::vector<double> sorted_mm;
  for (const RangeError* error : group) sorted_mm.push_back(std::abs(error->error_m()) / millimetre);
  std::ranges::sort(sorted_mm);
  settings.resamples = 0;
  statistics.all = fit_distributions(sorted_mm, settings);

  const std::size_t n = sorted_mm.size();
  const std::size_t points = std::min(n, curve_points);
  for (std::size_t point = 0; point < points; ++point) {
    const std::size_t rank = point * (n - 1) / std::max<std::size_t>(points - 1, 1);
    statistics.empirical_cdf.push_back(
        {sorted_mm[rank], static_cast<double>(rank + 1) / static_cast<double>(n)});
  }
  const double widest_mm = 1.1 * sorted_quantile(sorted_mm, 0.995);
  for (const Fit& fit : statistics.all.fits) {
    std::vector<CdfPoint>& curve = statistics.fitted_cdfs.emplace_back();
    for (std::size_t point = 0; point <= curve_points; ++point) {
      const double error_mm = widest_mm * static_cast<double>(point) / curve_points;
      curve.push_back({error_mm, cumulative_probability(fit.distribution, error_mm)});
    }
  }
}

void add_distribution_tests(ErrorStatistics& statistics, const ErrorGroup& group, const FitSettings& settings,
                            std::size_t most_tested) {
  const std::vector<double> independent_mm = independent_errors_mm(group, most_tested, settings.seed);
  if (independent_mm.size() < fewest_tested_errors) {
    statistics.untested_because =
        fmt::format("a test needs {} independent errors, and this study has noise draws for only {}",
                    fewest_tested_errors, independent_mm.size());
  } else {
    statistics.tested = fit_distributions(independent_mm, settings);
  }
}

}  // namespace

const Fit* ErrorStatistics::test_of(Family family) const {
  if (!tested) return nullptr;
  const auto found =
      std::ranges::find(tested->fits, family, [](const Fit& fit) { return fit.distribution.family; });
  return found == tested->fits.end() ? nullptr : &*found;
}

std::vector<double> independent_errors_mm(std::span<const RangeError* const> errors, std::size_t most,
                                          std::uint64_t seed) {
  std::map<std::tuple<std::string_view, int, int>, std::vector<double>> draws_by_place;
  for (const RangeError* error : errors) {
    draws_by_place[{error->run, error->fold, error->receiver}].push_back(std::abs(error->error_m()) /
                                                                         millimetre);
  }
  std::vector<std::vector<double>> unused;
  unused.reserve(draws_by_place.size());
  for (auto& [place, draws] : draws_by_place) unused.push_back(std::move(draws));

  RandomEngine engine = random_stream(seed, {});
  const auto any_of = [&](std::size_t count) {
    return boost::random::uniform_int_distribution<std::size_t>(0, count - 1)(engine);
  };
  std::vector<double> chosen;
  while (chosen.size() < most && !unused.empty()) {
    std::vector<double>& draws = unused[any_of(unused.size())];
    // Going on without this receiver would spread the errors more evenly than chance does.
    if (draws.empty()) break;
    std::swap(draws[any_of(draws.size())], draws.back());
    chosen.push_back(draws.back());
    draws.pop_back();
  }
  return chosen;
}

std::vector<ErrorStatistics> error_statistics(const Estimates& estimates, const FitSettings& settings,
                                              std::size_t most_tested) {
  std::vector<ErrorStatistics> all;
  for (const ErrorGroup& group : group_by_estimator_and_protocol(estimates.errors)) {
    ErrorStatistics statistics{.estimator = group.front()->estimator, .protocol = group.front()->protocol};
    add_error_scores(statistics, group, estimates.diagnostics.constant_guess_m);
    add_error_distributions(statistics, group, settings);
    if (!estimates.diagnostics.noise) {
      statistics.untested_because =
          "without receiver noise the errors follow from the depth and the receiver, so they are not "
          "independent";
    } else if (settings.resamples == 0) {
      statistics.untested_because = "the case asks for no resamples";
    } else {
      add_distribution_tests(statistics, group, settings, most_tested);
    }
    all.push_back(std::move(statistics));
  }
  return all;
}

const ErrorStatistics* best_estimator(std::span<const ErrorStatistics> statistics) {
  const auto best = std::ranges::min_element(statistics, {}, [](const ErrorStatistics& each) {
    return std::pair(each.protocol == name_of(Protocol::random_split), each.score_mm.rmse);
  });
  return best == statistics.end() ? nullptr : &*best;
}

}  // namespace endorange
