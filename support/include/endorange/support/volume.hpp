#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "endorange/support/geometry.hpp"

namespace endorange {

using VoxelLabel = std::uint16_t;

/// Voxel numbers along one axis, from `first` to `last` inclusive.
struct VoxelRange {
  int first = 0;
  int last = -1;

  [[nodiscard]] int size() const { return last - first + 1; }
  [[nodiscard]] bool contains(int index) const { return first <= index && index <= last; }
};

/// A block of a segmented body. Its axes run to the body's left (x), head (y) and front (z).
struct LabelVolume {
  std::array<VoxelRange, 3> voxels{};  ///< Which of the whole body's voxels it holds.
  Vec3 spacing_m{};
  std::vector<VoxelLabel> labels{};  ///< z runs fastest, then x, then y.

  /// The voxels at (i, j), from back to front.
  [[nodiscard]] std::span<const VoxelLabel> line(int i, int j) const {
    const auto length = static_cast<std::size_t>(voxels[2].size());
    const auto lines_before =
        static_cast<std::size_t>(j - voxels[1].first) * voxels[0].size() + (i - voxels[0].first);
    return std::span(labels).subspan(lines_before * length, length);
  }
};

}  // namespace endorange
