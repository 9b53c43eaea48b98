#pragma once

#include <array>
#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "scheme.hpp"

namespace endorange {

/// Each distinct vector of edge coefficients, stored once. Tissue comes in large patches, so the table stays
/// in cache and a vector of edges costs one index.
class MediaTable {
 public:
  MediaTable(int lanes, int poles) : lanes_(lanes), poles_(poles) {}

  /// For each row of the plane, three offsets a block, in vectors; none for a row of vacuum.
  /// May be called from many threads.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> add_plane(const PlaneCoefficients& plane,
                                                                  int row_length);

  [[nodiscard]] std::size_t floats() const { return patterns_.size() * (2 + poles_) * lanes_; }
  void write_to(float* table) const;

 private:
  static constexpr int most_lanes = 16;
  using Pattern = std::array<std::uint32_t, most_lanes>;  ///< Positions in `edges_`.
  template <class Key>
  using Numbering = std::unordered_map<Key, std::uint32_t, boost::hash<Key>>;

  [[nodiscard]] std::vector<std::uint32_t> add_palette(const std::vector<EdgeCoefficients>& palette);
  [[nodiscard]] std::uint32_t add_pattern(const Pattern& pattern);

  int lanes_;
  int poles_;
  std::mutex mutex_;
  std::vector<EdgeCoefficients> edges_{vacuum_edge};
  Numbering<EdgeCoefficients> edge_numbers_{{vacuum_edge, 0}};
  Numbering<Pattern> patterns_;
};

}  // namespace endorange
