#include "readers/grid_geometry.hpp"

#include <algorithm>
#include <cctype>

#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

/// The letters of the positive directions, then of the negative ones.
constexpr std::string_view direction_letters = "RASLPI";

}  // namespace

Vec3 spacing_m(const VoxelGrid& grid) {
  Vec3 spacing{};
  for (int axis = 0; axis < 3; ++axis) {
    spacing[axis] = std::round(vec::norm(grid.steps_m[axis]) * 1e9) / 1e6 * millimetre;
  }
  return spacing;
}

Vec3 position_m(const VoxelGrid& grid, const Vec3& voxels) {
  Vec3 point_m = grid.origin_m;
  for (int axis = 0; axis < 3; ++axis) point_m = vec::moved(point_m, grid.steps_m[axis], voxels[axis]);
  return point_m;
}

VoxelLocator::VoxelLocator(const VoxelGrid& grid) : origin_m_(grid.origin_m) {
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 normal = vec::cross(grid.steps_m[(axis + 1) % 3], grid.steps_m[(axis + 2) % 3]);
    rows_[axis] = vec::scaled(normal, 1 / vec::dot(normal, grid.steps_m[axis]));
  }
}

VoxelIndex VoxelLocator::voxel_at(const Vec3& point_m) const {
  // A point on a face goes the same way in the patient, however the file orders and rounds its axes.
  constexpr Vec3 nudge_m{3e-7, 5e-7, 7e-7};
  const Vec3 voxels = in_voxels(vec::moved(point_m, nudge_m, 1));
  VoxelIndex voxel{};
  for (int axis = 0; axis < 3; ++axis) {
    voxel[axis] = static_cast<int>(std::floor(std::clamp(voxels[axis], -1e9, 1e9) + 0.5));
  }
  return voxel;
}

std::optional<std::array<Vec3, 3>> directions_of_letters(std::string_view letters) {
  if (letters.size() != 3) return std::nullopt;
  std::array<Vec3, 3> directions{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letters[axis])));
    const std::size_t found = direction_letters.find(letter);
    if (found == std::string_view::npos) return std::nullopt;
    directions[axis][found % 3] = found < 3 ? 1 : -1;
  }
  if (vec::dot(directions[0], vec::cross(directions[1], directions[2])) == 0) return std::nullopt;
  return directions;
}

std::string letters_of_axes(const VoxelGrid& grid) {
  std::string letters;
  std::array<bool, 3> taken{};
  for (Vec3 step : grid.steps_m) {
    for (int axis = 0; axis < 3; ++axis) step[axis] *= taken[axis] ? 0 : 1;
    const int axis = vec::main_axis(step);
    taken[axis] = true;
    letters += direction_letters[step[axis] < 0 ? axis + 3 : axis];
  }
  return letters;
}

VoxelGrid upright_grid(const VoxelIndex& shape, const Vec3& spacing, std::string_view letters) {
  VoxelGrid grid{shape, directions_of_letters(letters).value()};
  for (int axis = 0; axis < 3; ++axis) grid.steps_m[axis] = vec::scaled(grid.steps_m[axis], spacing[axis]);
  return grid;
}

VoxelGrid with_reversed_axes(VoxelGrid grid) {
  std::swap(grid.shape[0], grid.shape[2]);
  std::swap(grid.steps_m[0], grid.steps_m[2]);
  return grid;
}

}  // namespace endorange
