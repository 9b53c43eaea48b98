#include "endorange/ranging/error_statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <map>
#include <tuple>

#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/parallel.hpp"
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

/// To the nanometre, so that 0.044 m is shown as 44 mm.
double place_mm(double length_m) { return std::round(length_m * 1e9) / 1e6; }

std::vector<double> absolute_errors_mm(const ErrorGroup& group) {
  std::vector<double> errors_mm;
  for (const RangeError* error : group) errors_mm.push_back(std::abs(error->error_m()) / millimetre);
  return errors_mm;
}

void describe_errors(SampleStatistics& statistics, const ErrorGroup& group, bool noise,
                     const FitSettings& settings, std::size_t most_tested) {
  std::vector<double> errors_mm;
  std::vector<std::size_t> draws;
  for (const RangeError* error : group) {
    errors_mm.push_back(error->error_m() / millimetre);
    draws.push_back(error->noise_draw);
  }
  statistics.score = noise ? score_errors(errors_mm, draws, settings.seed) : score_errors(errors_mm);
  statistics.all =
      fit_distributions(absolute_errors_mm(group), {.resamples = 0, .families = settings.families});
  if (!noise) {
    statistics.untested_because =
        "without receiver noise the errors follow from the depth and the receiver, so they are not "
        "independent";
    return;
  }
  const std::vector<double> independent_mm = independent_errors_mm(group, most_tested, settings.seed);
  if (settings.resamples == 0) {
    statistics.untested_because = "the case asks for no resamples";
  } else if (independent_mm.size() < fewest_tested_errors) {
    statistics.untested_because =
        fmt::format("a test needs {} independent errors, and this study has noise draws for only {}",
                    fewest_tested_errors, independent_mm.size());
  } else {
    statistics.tested = fit_distributions(independent_mm, settings);
  }
}

std::vector<DepthStatistics> statistics_by_depth(const ErrorGroup& group, bool noise,
                                                 const StatisticsSettings& settings) {
  std::map<double, ErrorGroup> groups;
  for (const RangeError* error : group) groups[place_mm(error->depth_m)].push_back(error);
  std::vector<DepthStatistics> depths;
  for (const auto& [depth_mm, at_depth] : groups) depths.emplace_back().depth_mm = depth_mm;
  parallel_for(depths.size(), [&](std::size_t i) {
    const FitSettings own{.resamples = settings.fit.resamples == 0 ? 0 : settings.depth_resamples,
                          .seed = random_stream(settings.fit.seed, {i})(),
                          .families = settings.fit.families};
    describe_errors(depths[i], groups.at(depths[i].depth_mm), noise, own, settings.most_tested);
  });
  return depths;
}

void add_scores_by_place(ErrorStatistics& statistics, const ErrorGroup& group,
                         std::span<const double> heights_m) {
  std::map<double, std::vector<double>> by_height;
  std::map<std::pair<double, double>, std::vector<double>> by_place;
  for (const RangeError* error : group) {
    if (error->receiver >= std::ssize(heights_m)) continue;
    const double height_mm = place_mm(heights_m[error->receiver]);
    by_height[height_mm].push_back(error->error_m() / millimetre);
    by_place[{place_mm(error->depth_m), height_mm}].push_back(error->error_m() / millimetre);
  }
  for (const auto& [height_mm, errors_mm] : by_height) {
    statistics.by_height.push_back({height_mm, score_errors(errors_mm).rmse});
  }
  for (const auto& [place, errors_mm] : by_place) {
    statistics.by_place.push_back({place.first, place.second, score_errors(errors_mm).rmse});
  }
}

ErrorScore constant_guess_score(const ErrorGroup& group, double guess_m) {
  std::vector<double> errors_mm;
  for (const RangeError* error : group) errors_mm.push_back((guess_m - error->depth_m) / millimetre);
  return score_errors(errors_mm);
}

}  // namespace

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

std::vector<ErrorStatistics> error_statistics(const Estimates& estimates, const StatisticsSettings& settings,
                                              std::span<const double> heights_m) {
  const bool noise = estimates.diagnostics.noise;
  std::vector<ErrorStatistics> all;
  for (const ErrorGroup& group : group_by_estimator_and_protocol(estimates.errors)) {
    ErrorStatistics& statistics = all.emplace_back();
    statistics.estimator = group.front()->estimator;
    statistics.protocol = group.front()->protocol;
    describe_errors(statistics, group, noise, settings.fit, settings.most_tested);
    statistics.add_curves(absolute_errors_mm(group));
    statistics.constant_guess_mm = constant_guess_score(group, estimates.diagnostics.constant_guess_m);
    statistics.by_depth = statistics_by_depth(group, noise, settings);
    add_scores_by_place(statistics, group, heights_m);
  }
  return all;
}

std::vector<TrainingSummary> summarise_training(std::span<const TrainingRecord> records) {
  std::vector<TrainingSummary> summaries;
  for (const TrainingRecord& record : records) {
    auto mean = std::ranges::find_if(summaries, [&](const TrainingSummary& each) {
      return each.estimator == record.estimator && each.protocol == record.protocol;
    });
    if (mean == summaries.end()) mean = summaries.insert(mean, {record.estimator, record.protocol});
    const double weight = 1.0 / ++mean->trainings;
    mean->rows += weight * (record.rows - mean->rows);
    mean->iterations += weight * (record.iterations - mean->iterations);
    mean->training_s += weight * (record.training_s - mean->training_s);
  }
  return summaries;
}

const ErrorStatistics* best_estimator(std::span<const ErrorStatistics> statistics) {
  const auto best = std::ranges::min_element(statistics, {}, [](const ErrorStatistics& each) {
    return std::pair(each.protocol == name_of(Protocol::random_split), each.score.rmse);
  });
  return best == statistics.end() ? nullptr : &*best;
}

}  // namespace endorange
