#include <cmath>

#include "endorange/support/vectors.hpp"
#include "voxels/block_columns.hpp"

namespace endorange {
namespace {

/// One of the frame's axes as an axis of the grid, with the voxels counted in the frame's direction.
struct AlignedAxis {
  int axis = 0;
  bool reversed = false;
  int voxels = 0;
  double spacing_m = 0;
  double point = 0;  ///< Where the line's point is, in voxels from the first face.

  [[nodiscard]] int in_grid(int index) const { return reversed ? voxels - 1 - index : index; }
};

std::optional<AlignedAxis> aligned_axis(const VoxelGrid& grid, const Vec3& direction, const Vec3& point_m) {
  constexpr double most_sine = 1e-3;  // A quaternion in single precision is good to a third of this.
  for (int axis = 0; axis < 3; ++axis) {
    if (unit_vector(as_vector(grid.steps_m[axis])).cross(as_vector(direction)).norm() > most_sine) continue;
    const bool reversed = as_vector(grid.steps_m[axis]).dot(as_vector(direction)) < 0;
    const double point = std::round((VoxelLocator(grid).in_voxels(point_m)[axis] + 0.5) * 1000) / 1000;
    return AlignedAxis{axis, reversed, grid.shape[axis], spacing_m(grid)[axis],
                       reversed ? grid.shape[axis] - point : point};
  }
  return std::nullopt;
}

}  // namespace

void refuse_missed_body() {
  throw InputError("body.file", "the implant's line misses the body",
                   "place it with body.skin_point_mm, body.implant_mm or body.organ");
}

std::optional<BlockColumns> exact_columns(const TissueBlock& block, const VoxelGrid& grid,
                                          const SiteLine& line, const Box& region) {
  std::array<AlignedAxis, 3> axes{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<AlignedAxis> aligned = aligned_axis(grid, line.axes[axis], line.through_m);
    if (!aligned) return std::nullopt;
    axes[axis] = *aligned;
  }
  const auto tissue_of = [&block, axes](const VoxelIndex& index) {
    VoxelIndex voxel{};
    for (int axis = 0; axis < 3; ++axis) voxel[axes[axis].axis] = axes[axis].in_grid(index[axis]);
    return block.at(voxel);
  };
  BlockColumns columns{.source = {.name = {}, .floor_m = region.low_m[2]}};
  VoxelIndex entry{};
  for (int axis = 0; axis < 2; ++axis) {
    // With one voxel of what lies beyond each end.
    const VoxelAxis whole{
        axes[axis].spacing_m, -axes[axis].point * axes[axis].spacing_m, {-1, axes[axis].voxels}};
    entry[axis] = whole.voxel_at(0);
    columns.source.axes[axis] = whole.cropped(region.low_m[axis], region.high_m[axis]);
  }
  const AlignedAxis out = axes[2];
  int surface = out.voxels;
  while (surface > 0 && tissue_of({entry[0], entry[1], surface - 1}) == outside_air) --surface;
  if (surface == 0) refuse_missed_body();
  columns.skin_m = (surface - out.point) * out.spacing_m;
  columns.source.column = [tissue_of, out, surface, floor_m = region.low_m[2]](int i, int j) {
    Column column{{outside_air, (out.voxels - surface) * out.spacing_m}};
    for (int k = out.voxels - 1; k >= -1; --k) {
      const Slab slab{tissue_of({i, j, k}), k < 0 ? bottomless_m : (k - surface) * out.spacing_m};
      if (slab.tissue == column.back().tissue) {
        column.pop_back();
      } else if (column.back().bottom_m < floor_m) {
        break;
      }
      column.push_back(slab);
    }
    return column;
  };
  return columns;
}

}  // namespace endorange
