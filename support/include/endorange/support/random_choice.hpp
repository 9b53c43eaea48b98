#pragma once

// Unlike std::sample and std::shuffle, these give the same on every standard library.

#include <boost/random/uniform_int_distribution.hpp>
#include <numeric>
#include <utility>
#include <vector>

#include "endorange/support/random.hpp"

namespace endorange {

[[nodiscard]] inline std::size_t random_below(std::size_t count, RandomEngine& random) {
  return boost::random::uniform_int_distribution<std::size_t>(0, count - 1)(random);
}

/// `total` flags of which `wanted`, chosen at random, are set.
[[nodiscard]] inline std::vector<bool> random_choice(std::size_t total, std::size_t wanted,
                                                     RandomEngine& random) {
  std::vector<bool> chosen(total);
  for (std::size_t i = 0; i < total; ++i) {
    chosen[i] = random_below(total - i, random) < wanted;
    if (chosen[i]) --wanted;
  }
  return chosen;
}

template <class Item>
void shuffle_portably(std::vector<Item>& items, RandomEngine& random) {
  for (std::size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[random_below(left, random)]);
}

/// 0, 1, 2 and so on.
[[nodiscard]] inline std::vector<std::size_t> indices_below(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace endorange
