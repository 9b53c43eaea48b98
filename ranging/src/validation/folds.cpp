#include "validation/folds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "random_choice.hpp"

namespace endorange {
namespace {

std::optional<std::string> reason_to_skip(Protocol protocol, const StudySize& size) {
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

std::vector<Role> all_receivers(const Measurements& measurements, Role role) {
  std::vector<Role> roles(measurements.runs().front().heights_m.size(), role);
  return roles;
}

/// At every depth and offset, some receivers are tested and as many again validate.
Fold random_split(const Measurements& measurements, const RangingSettings& settings) {
  RandomEngine random = random_stream(settings.seed, {static_cast<std::uint64_t>(Stream::split)});
  Fold fold{.protocol = Protocol::random_split, .roles = {}};
  fold.roles.assign(measurements.runs().size(), all_receivers(measurements, Role::fit));
  for (std::vector<Role>& roles : fold.roles) {
    for (const ReceiverList& receivers : measurements.offsets()) {
      const auto share = std::lround(settings.test_fraction * static_cast<double>(receivers.size()));
      const std::size_t each = std::clamp<std::size_t>(share, 1, (receivers.size() - 1) / 2);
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
  const std::size_t depths = measurements.runs().size();
  Fold fold{.protocol = Protocol::held_out_depths, .number = static_cast<int>(tested) - 1, .roles = {}};
  for (std::size_t run = 0; run < depths; ++run) {
    const bool validates = run > 0 && run + 1 < depths && run % 2 == tested % 2;
    const Role role = validates ? Role::validate : Role::fit;
    fold.roles.push_back(all_receivers(measurements, run == tested ? Role::test : role));
  }
  return fold;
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

std::vector<SkippedProtocol> skipped_protocols(const StudySize& size, const RangingSettings& settings) {
  std::vector<SkippedProtocol> skipped;
  for (const Protocol protocol : settings.protocols) {
    if (const auto reason = reason_to_skip(protocol, size)) {
      skipped.push_back({.protocol = std::string(name_of(protocol)), .reason = *reason});
    }
  }
  return skipped;
}

StudySize size_of(const Measurements& measurements) {
  return {.depths = measurements.runs().size(),
          .heights = std::ranges::min_element(measurements.offsets(), {}, std::ranges::size)->size()};
}

std::vector<Fold> make_folds(Protocol protocol, const Measurements& measurements,
                             const RangingSettings& settings) {
  const StudySize size = size_of(measurements);
  std::vector<Fold> folds;
  if (reason_to_skip(protocol, size)) return folds;
  if (protocol == Protocol::random_split) {
    folds.push_back(random_split(measurements, settings));
  } else {
    for (std::size_t run = 1; run + 1 < size.depths; ++run)
      folds.push_back(held_out_depth(measurements, run));
  }
  for (Fold& fold : folds) fold.test_draws = test_draws(fold, settings.noise);
  return folds;
}

}  // namespace endorange
