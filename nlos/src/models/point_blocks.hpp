#pragma once

#include <limits>
#include <span>

#include "endorange/ranging/dense_kernels.hpp"

namespace endorange {

/// The rows `order` of `points`, as squared_distances() takes them. The last block is filled up from
/// infinity.
[[nodiscard]] inline AlignedFloats point_blocks(std::span<const double> points, std::size_t width,
                                                std::span<const std::size_t> order) {
  const std::size_t blocks = (order.size() + points_in_block - 1) / points_in_block;
  AlignedFloats values(blocks * points_in_block * width, std::numeric_limits<float>::infinity());
  for (std::size_t k = 0; k < order.size(); ++k) {
    float* first = &values[k / points_in_block * points_in_block * width + k % points_in_block];
    for (std::size_t i = 0; i < width; ++i)
      first[i * points_in_block] = static_cast<float>(points[order[k] * width + i]);
  }
  return values;
}

}  // namespace endorange
