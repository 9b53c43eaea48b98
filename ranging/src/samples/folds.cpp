#include "samples/folds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "endorange/support/random_choice.hpp"

namespace endorange {
namespace {

constexpr std::size_t most_pooled_bodies = 20;
/// Each fold trains on nearly all runs, so a fold for each of many depths would cost their number squared.
constexpr std::size_t most_depth_folds = 20;
constexpr std::size_t usual_anatomy_folds = 5;
constexpr std::size_t enough_anatomies = 1000;

std::optional<std::string> reason_to_skip(Protocol protocol, const StudySize& size) {
  if (protocol == Protocol::held_out_bodies) {
    if (size.bodies > 1) return std::nullopt;
    return "it needs several bodies, as from a [population], and the study has one";
  }
  if (protocol == Protocol::held_out_sites) {
    if (size.sites > 1) return std::nullopt;
    return "it needs several sites, as from a list of body.slice, and the study has one";
  }
  if (size.sites > most_pooled_bodies) {
    return fmt::format("it is for one body or a few, at most {}, and the study has {}{}", most_pooled_bodies,
                       size.sites, size.sites > size.bodies ? " sites" : "");
  }
  if (protocol == Protocol::held_out_depths && size.depths < 3) {
    return fmt::format("it needs 3 depths, so that one lies between others, and the study has {}",
                       size.depths);
  }
  if (protocol == Protocol::random_split && size.depths < 2) {
    return fmt::format("it needs 2 depths to tell apart, and the study has {}", size.depths);
  }
  if (protocol == Protocol::random_split && size.heights < 3) {
    return fmt::format("it needs 3 receiver heights, to fit, validate and test, and the study has {}",
                       size.heights);
  }
  return std::nullopt;
}

/// For each run, the number of its depth among the study's.
std::vector<std::size_t> depth_numbers(const Measurements& measurements) {
  const std::vector<MeasuredRun>& runs = measurements.runs();
  std::vector<std::size_t> numbers(runs.size());
  for (std::size_t run = 1; run < runs.size(); ++run)
    numbers[run] = numbers[run - 1] + (runs[run].depth_m == runs[run - 1].depth_m ? 0 : 1);
  return numbers;
}

std::vector<Role> all_receivers(const Measurements& measurements, Role role) {
  std::vector<Role> roles(measurements.places().size(), role);
  return roles;
}

std::size_t tested_heights(std::size_t heights, const RangingSettings& settings) {
  const auto share = std::lround(settings.test_fraction * static_cast<double>(heights));
  return std::clamp<std::size_t>(share, 1, (heights - 1) / 2);
}

int draws_across_anatomies(std::size_t runs, const NoiseSettings& noise) {
  constexpr std::size_t most_draws = 20;
  const auto draws = static_cast<int>(std::min(most_draws, (enough_anatomies + runs - 1) / runs));
  return noise.enabled ? noise.draws.value_or(draws) : 1;
}

std::size_t parts_of_anatomies(std::size_t anatomies) {
  return std::max(std::min(usual_anatomy_folds, anatomies), anatomies / enough_anatomies);
}

/// At every depth and offset, some receivers are tested and as many again validate.
Fold random_split(const Measurements& measurements, const RangingSettings& settings) {
  RandomEngine random = random_stream(settings.seed, {static_cast<std::uint64_t>(Stream::split)});
  Fold fold{.protocol = Protocol::random_split, .roles = {}};
  fold.roles.assign(measurements.runs().size(), all_receivers(measurements, Role::fit));
  for (std::vector<Role>& roles : fold.roles) {
    for (const ReceiverList& receivers : measurements.offsets()) {
      const std::size_t each = tested_heights(receivers.size(), settings);
      const std::vector<bool> set_apart = random_choice(receivers.size(), 2 * each, random);
      const std::vector<bool> tested = random_choice(2 * each, each, random);
      for (std::size_t i = 0, apart = 0; i < receivers.size(); ++i) {
        if (set_apart[i]) roles[receivers[i]] = tested[apart++] ? Role::test : Role::validate;
      }
    }
  }
  return fold;
}

/// Every second interior depth from the tested one validates, and so lies in as wide a gap as it does.
Fold held_out_depth(const Measurements& measurements, std::size_t tested) {
  const std::vector<std::size_t> numbers = depth_numbers(measurements);
  Fold fold{.protocol = Protocol::held_out_depths, .number = static_cast<int>(tested) - 1, .roles = {}};
  for (const std::size_t depth : numbers) {
    Role role = Role::fit;
    if (depth > 0 && depth < numbers.back() && depth % 2 == tested % 2)
      role = depth % most_depth_folds == tested % most_depth_folds ? Role::test : Role::validate;
    fold.roles.push_back(all_receivers(measurements, role));
  }
  return fold;
}

bool fits_two_depths(const Fold& fold, const Measurements& measurements) {
  const std::vector<std::size_t> runs = fold.runs_that(Role::fit);
  return !runs.empty() &&
         measurements.runs()[runs.front()].depth_m < measurements.runs()[runs.back()].depth_m;
}

/// Of the groups that are not tested a fifth validate, or a tenth of many, and at least one of two.
/// `groups` has a number for each run. Gives the count of those that validate.
std::size_t validate_groups(Fold& fold, const std::vector<std::size_t>& groups, bool interior_only) {
  std::map<std::size_t, Role> roles;
  for (const std::size_t run : fold.runs_that(Role::fit)) roles[groups[run]] = Role::fit;
  const std::size_t step = interior_only ? 2 : (roles.size() > 800 ? 10 : 5);
  const std::size_t first = interior_only || roles.size() < 3 ? 1 : 2;
  std::size_t position = 0, count = 0;
  for (auto& [group, role] : roles) {
    if (position++ % step != first || (interior_only && position == roles.size())) continue;
    role = Role::validate;
    ++count;
  }
  for (const std::size_t run : fold.runs_that(Role::fit))
    std::ranges::fill(fold.roles[run], roles[groups[run]]);
  return count;
}

std::vector<std::size_t> numbers_of(const Measurements& measurements, std::size_t MeasuredRun::*number) {
  std::vector<std::size_t> numbers;
  for (const MeasuredRun& run : measurements.runs()) numbers.push_back(run.*number);
  return numbers;
}

/// Sets aside whole bodies; failing that sites; failing that every second interior depth.
Fold with_validation(const Fold& unsplit, const Measurements& measurements) {
  for (const auto number : {&MeasuredRun::body_number, &MeasuredRun::site_number}) {
    Fold fold = unsplit;
    fold.validating_anatomies = validate_groups(fold, numbers_of(measurements, number), false);
    if (fold.validating_anatomies > 0 && fits_two_depths(fold, measurements)) return fold;
  }
  Fold fold = unsplit;
  validate_groups(fold, depth_numbers(measurements), true);
  return fold;
}

/// Five folds, or fewer and smaller ones once a thousand bodies or sites are tested.
std::vector<Fold> folds_of_anatomies(Protocol protocol, const Measurements& measurements,
                                     const NoiseSettings& noise) {
  const std::vector<std::size_t> numbers =
      numbers_of(measurements, protocol == Protocol::held_out_bodies ? &MeasuredRun::body_number
                                                                     : &MeasuredRun::site_number);
  const std::size_t anatomies = std::ranges::max(numbers) + 1;
  const std::size_t count = parts_of_anatomies(anatomies);
  std::vector<Fold> folds;
  for (std::size_t tested = 0; tested < count && tested * anatomies / count < enough_anatomies; ++tested) {
    Fold fold{.protocol = protocol,
              .number = static_cast<int>(tested),
              .test_draws = draws_across_anatomies(numbers.size(), noise),
              .roles = {}};
    for (const std::size_t number : numbers)
      fold.roles.push_back(all_receivers(measurements, number % count == tested ? Role::test : Role::fit));
    if (fits_two_depths(fold, measurements)) folds.push_back(with_validation(fold, measurements));
  }
  return folds;
}

/// Enough to pick a receiver at random for each wanted error, and about 99 times in 100 find that it
/// still has an unused draw. The number of picks of one receiver is nearly Poisson.
int draws_for_random_picks(int receivers) {
  const double mean = static_cast<double>(wanted_errors_per_depth) / receivers;
  return std::min(wanted_errors_per_depth, static_cast<int>(std::ceil(mean + 4 * std::sqrt(mean) + 1)));
}

int test_draws(const Fold& fold, const NoiseSettings& noise) {
  if (!noise.enabled) return 1;
  int per_depth = 1;
  for (const std::vector<Role>& roles : fold.roles) {
    per_depth = std::max(per_depth, static_cast<int>(std::ranges::count(roles, Role::test)));
  }
  return noise.draws.value_or(draws_for_random_picks(per_depth));
}

}  // namespace

std::vector<std::size_t> Fold::runs_that(Role role) const {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < roles.size(); ++run) {
    if (roles[run].front() == role) runs.push_back(run);
  }
  return runs;
}

std::vector<std::size_t> Fold::untested_runs() const {
  std::vector<std::size_t> runs = indices_below(roles.size());
  std::erase_if(runs, [&](std::size_t run) { return roles[run].front() == Role::test; });
  return runs;
}

std::vector<Protocol> protocols_for(const RangingSettings& settings, const StudySize& size) {
  if (!settings.protocols.empty()) return settings.protocols;
  if (size.bodies > 1) return {Protocol::held_out_bodies};
  if (size.sites > 1) return {Protocol::held_out_sites};
  return {Protocol::random_split, Protocol::held_out_depths};
}

Fold fold_for_training(const Measurements& measurements) {
  return with_validation(
      {.protocol = Protocol::held_out_bodies,
       .roles = std::vector(measurements.runs().size(), all_receivers(measurements, Role::fit))},
      measurements);
}

std::vector<SkippedProtocol> skipped_protocols(const StudySize& size, const RangingSettings& settings) {
  std::vector<SkippedProtocol> skipped;
  for (const Protocol protocol : protocols_for(settings, size)) {
    if (const auto reason = reason_to_skip(protocol, size)) {
      skipped.push_back({.protocol = std::string(name_of(protocol)), .reason = *reason});
    }
  }
  return skipped;
}

FoldCounts count_folds(Protocol protocol, const StudySize& size, const RangingSettings& settings) {
  if (reason_to_skip(protocol, size)) return {};
  const NoiseSettings& noise = settings.noise;
  const auto runs = static_cast<double>(size.depths * size.sites), depths = static_cast<double>(size.depths);
  FoldCounts counts{.folds = 1, .runs = runs, .heights = static_cast<double>(size.heights)};
  if (changes_anatomy(protocol)) {
    const std::size_t anatomies = protocol == Protocol::held_out_bodies ? size.bodies : size.sites;
    const std::size_t parts = parts_of_anatomies(anatomies);
    counts.folds =
        static_cast<double>(std::min(parts, (enough_anatomies * parts + anatomies - 1) / anatomies));
    counts.runs *= counts.folds / static_cast<double>(parts);
    counts.draws = counts.array_draws = draws_across_anatomies(size.depths * size.sites, noise);
    return counts;
  }
  if (protocol == Protocol::random_split) {
    counts.heights = static_cast<double>(tested_heights(size.heights, settings));
  } else {
    counts.folds = std::min<double>(depths - 2, most_depth_folds);
    counts.runs = (depths - 2) * static_cast<double>(size.sites);
  }
  counts.draws =
      noise.enabled ? noise.draws.value_or(draws_for_random_picks(static_cast<int>(counts.heights))) : 1;
  counts.array_draws = noise.enabled ? noise.draws.value_or(wanted_errors_per_depth) : 1;
  return counts;
}

StudySize size_of(const Measurements& measurements) {
  return {.depths = depth_numbers(measurements).back() + 1,
          .heights = std::ranges::min_element(measurements.offsets(), {}, std::ranges::size)->size(),
          .bodies = measurements.bodies(),
          .sites = measurements.sites()};
}

std::vector<Fold> make_folds(Protocol protocol, const Measurements& measurements,
                             const RangingSettings& settings) {
  const StudySize size = size_of(measurements);
  std::vector<Fold> folds;
  if (reason_to_skip(protocol, size)) return folds;
  if (changes_anatomy(protocol)) return folds_of_anatomies(protocol, measurements, settings.noise);
  if (protocol == Protocol::random_split) {
    folds.push_back(random_split(measurements, settings));
  } else {
    for (std::size_t depth = 1; depth + 1 < size.depths && depth <= most_depth_folds; ++depth)
      folds.push_back(held_out_depth(measurements, depth));
  }
  for (Fold& fold : folds) fold.test_draws = test_draws(fold, settings.noise);
  return folds;
}

}  // namespace endorange
