#pragma once

#include <boost/random/uniform_int_distribution.hpp>
#include <cstddef>
#include <vector>

#include "endorange/support/random.hpp"

namespace endorange {

/// `total` flags of which `wanted`, chosen at random, are set. Unlike std::sample, the same everywhere.
[[nodiscard]] inline std::vector<bool> random_choice(std::size_t total, std::size_t wanted,
                                                     RandomEngine& random) {
  std::vector<bool> chosen(total);
  for (std::size_t i = 0; i < total; ++i) {
    chosen[i] = boost::random::uniform_int_distribution<std::size_t>(0, total - i - 1)(random) < wanted;
    if (chosen[i]) --wanted;
  }
  return chosen;
}

}  // namespace endorange
