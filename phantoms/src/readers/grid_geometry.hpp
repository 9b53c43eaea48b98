#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "endorange/support/geometry.hpp"
#include "endorange/support/volume.hpp"

namespace endorange {

/// To the nanometre, so that a header in single precision gives the same as one in text.
[[nodiscard]] Vec3 spacing_m(const VoxelGrid& grid);

/// The position of a point given in voxels, whose centres are at whole numbers.
[[nodiscard]] Vec3 position_m(const VoxelGrid& grid, const Vec3& voxels);

/// The inverse of position_m.
class VoxelLocator {
 public:
  explicit VoxelLocator(const VoxelGrid& grid);

  [[nodiscard]] Vec3 offset_in_voxels(const Vec3& offset_m) const;
  [[nodiscard]] Vec3 in_voxels(const Vec3& point_m) const;
  /// May lie outside the grid.
  [[nodiscard]] VoxelIndex voxel_at(const Vec3& point_m) const;

 private:
  std::array<Vec3, 3> rows_;
  Vec3 origin_m_;
};

[[nodiscard]] inline Vec3 centre_of(const VoxelIndex& voxel) {
  return {static_cast<double>(voxel[0]), static_cast<double>(voxel[1]), static_cast<double>(voxel[2])};
}

/// The unit vectors for letters such as "LPS", or nothing unless they name three different axes.
[[nodiscard]] std::optional<std::array<Vec3, 3>> directions_of_letters(std::string_view letters);

/// The nearest such letters.
[[nodiscard]] std::string letters_of_axes(const VoxelGrid& grid);

/// Steps of `spacing` along the axes that `letters` name, from the origin.
[[nodiscard]] VoxelGrid upright_grid(const VoxelIndex& shape, const Vec3& spacing, std::string_view letters);

/// The same voxels, with the first and the last axis exchanged.
[[nodiscard]] VoxelGrid with_reversed_axes(VoxelGrid grid);

}  // namespace endorange
