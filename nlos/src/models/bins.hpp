#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "endorange/nlos/links.hpp"

namespace endorange {

inline constexpr std::size_t max_bins = 10;

/// A value on a cut belongs to the bin below.
[[nodiscard]] inline std::size_t bin_among(std::span<const double> cuts, double value) {
  std::size_t bin = 0;
  for (const double cut : cuts) bin += value > cut ? 1 : 0;
  return bin;
}

/// One feature in bins of equal frequency. Ties make for fewer bins.
struct BinnedFeature {
  std::vector<double> cuts;
  std::vector<std::uint8_t> bin_of_row;
};

[[nodiscard]] std::vector<BinnedFeature> binned_features(const Links& links);

/// In nats. The values are below `max_bins`.
[[nodiscard]] double mutual_information(std::span<const std::uint8_t> first,
                                        std::span<const std::uint8_t> second);

/// Picks, one after another, the feature whose information on the class most exceeds its mean information on
/// those picked before. Returns them in the order that they have in `links`.
[[nodiscard]] std::vector<std::string> mrmr_features(const Links& links, std::size_t count);

}  // namespace endorange
