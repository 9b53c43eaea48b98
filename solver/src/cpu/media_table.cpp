#include "cpu/media_table.hpp"

#include <algorithm>

namespace endorange {

std::vector<std::uint32_t> MediaTable::add_palette(const std::vector<EdgeCoefficients>& palette) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::uint32_t> numbers;
  for (const EdgeCoefficients& edge : palette) {
    const auto [found, is_new] = edge_numbers_.try_emplace(edge, static_cast<std::uint32_t>(edges_.size()));
    if (is_new) edges_.push_back(edge);
    numbers.push_back(found->second);
  }
  return numbers;
}

std::uint32_t MediaTable::add_pattern(const Pattern& pattern) {
  const std::scoped_lock lock(mutex_);
  return patterns_.try_emplace(pattern, static_cast<std::uint32_t>(patterns_.size() * (2 + poles_)))
      .first->second;
}

std::vector<std::vector<std::uint32_t>> MediaTable::add_plane(const PlaneCoefficients& plane,
                                                              int row_length) {
  const std::vector<std::uint32_t> numbers = add_palette(plane.palette);
  const int blocks = (row_length + lanes_ - 1) / lanes_;
  std::vector<std::vector<std::uint32_t>> rows(plane.edges[0].size() / row_length);
  // Remembering the last pattern spares most blocks the lock and the look-up.
  Pattern last{};
  std::uint32_t last_offset = add_pattern(last);
  for (std::size_t j = 0; j < rows.size(); ++j) {
    std::vector<std::uint32_t> offsets(std::size_t{3} * blocks);
    bool is_vacuum = true;
    for (int axis = 0; axis < 3; ++axis) {
      const std::uint32_t* entries = &plane.edges[axis][j * row_length];
      for (int block = 0; block < blocks; ++block) {
        Pattern pattern{};
        for (int lane = 0; lane < lanes_; ++lane) {
          pattern[lane] = numbers[entries[std::min(block * lanes_ + lane, row_length - 1)]];
          is_vacuum = is_vacuum && pattern[lane] == 0;
        }
        if (pattern != last) last_offset = add_pattern(last = pattern);
        offsets[3 * block + axis] = last_offset;
      }
    }
    if (!is_vacuum) rows[j] = std::move(offsets);
  }
  return rows;
}

void MediaTable::write_to(float* table) const {
  for (const auto& [pattern, offset] : patterns_) {
    for (std::size_t factor = 0; factor < 2U + poles_; ++factor) {
      for (int lane = 0; lane < lanes_; ++lane) {
        table[(offset + factor) * lanes_ + lane] = edges_[pattern[lane]][factor];
      }
    }
  }
}

}  // namespace endorange
