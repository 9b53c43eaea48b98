#pragma once

#include <boost/random/mersenne_twister.hpp>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace endorange {

/// Boost.Random's distributions go with it: the standard library's differ between implementations.
/// The numbers are those of std::mt19937_64, in less time.
using RandomEngine = boost::random::mt19937_64;

/// The stream for one unit of work, such as {depth, receiver, draw}. Streams are independent of each
/// other, so results do not depend on the order or the thread in which the units run.
[[nodiscard]] inline RandomEngine random_stream(std::uint64_t seed,
                                                std::initializer_list<std::uint64_t> unit) {
  const auto split_mix = [](std::uint64_t bits) {
    bits += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  };
  std::uint64_t state = split_mix(seed);
  for (const std::uint64_t part : unit) state = split_mix(state ^ part);
  return RandomEngine(state);
}

}  // namespace endorange
