#pragma once

// Morphology on blocks of voxels, whose first axis runs fastest.

#include <cstdint>
#include <vector>

#include "endorange/support/volume.hpp"

namespace endorange {

/// 1 or 0 for each voxel.
using VoxelMask = std::vector<std::uint8_t>;

/// Calls `visit(offset)` for the neighbours across faces, except along `skipped_axis`.
template <class Visit>
void for_each_neighbour(const VoxelIndex& shape, std::size_t offset, const Visit& visit,
                        int skipped_axis = -1) {
  auto rest = static_cast<std::uint32_t>(offset);
  std::size_t stride = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<std::uint32_t>(shape[axis]);
    const std::uint32_t index = rest % size;
    if (axis != skipped_axis && index > 0) visit(offset - stride);
    if (axis != skipped_axis && index + 1 < size) visit(offset + stride);
    rest /= size;
    stride *= size;
  }
}

/// Calls `visit(voxel)` for the block's first voxels along `axis`, or with `side` 1 its last.
template <class Visit>
void for_each_on_face(const VoxelIndex& shape, int axis, int side, const Visit& visit) {
  VoxelIndex face = shape;
  face[axis] = 1;
  for_each_voxel(face, [&](VoxelIndex voxel) {
    voxel[axis] = side * (shape[axis] - 1);
    visit(voxel);
  });
}

/// Clears the voxels of `mask` that are connected to `seed`, and returns them in the order of their distance.
std::vector<std::uint32_t> take_component(VoxelMask& mask, const VoxelIndex& shape, std::size_t seed,
                                          int skipped_axis = -1);

/// Gives `value` to each voxel within a box of `reach` voxels around one that has it. So 1 dilates the mask,
/// and 0 erodes it, though not from beyond the block.
void spread(VoxelMask& mask, const VoxelIndex& shape, const VoxelIndex& reach, std::uint8_t value);

}  // namespace endorange
