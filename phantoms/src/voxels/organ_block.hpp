#pragma once

#include "voxels/anatomy.hpp"
#include "voxels/masks.hpp"

namespace endorange {

/// An organ's voxels, or of a large one every few, with a border of others.
struct OrganVoxels {
  VoxelGrid grid;
  VoxelMask mask;
};

/// Throws InputError if the body has no such organ.
[[nodiscard]] OrganVoxels organ_voxels(const Anatomy& anatomy, const std::string& organ);

}  // namespace endorange
