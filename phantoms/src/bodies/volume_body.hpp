#pragma once

#include <map>

#include "bodies/column_body.hpp"

namespace endorange {

/// The label of the air around a body.
inline constexpr VoxelLabel background_label = 0;

/// The line of voxels (i, j) on which the implant lies.
using EntryVoxel = std::array<int, 2>;

/// The voxels along x or y that `region` needs of a body which has `whole`, the entry voxel among them.
[[nodiscard]] VoxelRange voxels_needed(const Box& region, int axis, VoxelRange whole, double spacing_m,
                                       int entry);

/// How many voxels of `line` lie behind the skin's surface: 0 if it misses the body.
[[nodiscard]] int voxels_behind_surface(std::span<const VoxelLabel> line);

/// The body with the front face of the entry line's first tissue voxel centred on the origin. That line must
/// meet the body, and `volume` must hold the voxels needed; beyond it is air. A label that has no tissue is
/// an InputError at `place`.
[[nodiscard]] std::unique_ptr<Body> make_volume_body(std::string name, const LabelVolume& volume,
                                                     const std::map<VoxelLabel, Tissue>& tissues,
                                                     EntryVoxel entry, const Box& region,
                                                     const std::string& place);

}  // namespace endorange
