#include "readers/grid_geometry.hpp"

#include <algorithm>
#include <cctype>

#include "endorange/support/constants.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

/// The letters of the positive directions, then of the negative ones.
constexpr std::string_view direction_letters = "RASLPI";

}  // namespace

Vec3 spacing_m(const VoxelGrid& grid) {
  Vec3 spacing{};
  for (int axis = 0; axis < 3; ++axis) {
    spacing[axis] = std::round(as_vector(grid.steps_m[axis]).norm() * 1e9) / 1e6 * millimetre;
  }
  return spacing;
}

Vec3 position_m(const VoxelGrid& grid, const Vec3& voxels) {
  Eigen::Vector3d point_m = as_vector(grid.origin_m);
  for (int axis = 0; axis < 3; ++axis) point_m += voxels[axis] * as_vector(grid.steps_m[axis]);
  return as_vec3(point_m);
}

VoxelLocator::VoxelLocator(const VoxelGrid& grid) : origin_m_(grid.origin_m) {
  for (int axis = 0; axis < 3; ++axis) {
    const Eigen::Vector3d normal =
        as_vector(grid.steps_m[(axis + 1) % 3]).cross(as_vector(grid.steps_m[(axis + 2) % 3]));
    rows_[axis] = as_vec3(normal * (1 / normal.dot(as_vector(grid.steps_m[axis]))));
  }
}

Vec3 VoxelLocator::offset_in_voxels(const Vec3& offset_m) const {
  const Eigen::Vector3d offset = as_vector(offset_m);
  return {offset.dot(as_vector(rows_[0])), offset.dot(as_vector(rows_[1])), offset.dot(as_vector(rows_[2]))};
}

Vec3 VoxelLocator::in_voxels(const Vec3& point_m) const {
  return offset_in_voxels(as_vec3(as_vector(point_m) - as_vector(origin_m_)));
}

VoxelIndex VoxelLocator::voxel_at(const Vec3& point_m) const {
  // A point on a face goes the same way in the patient, however the file orders and rounds its axes.
  constexpr Vec3 nudge_m{3e-7, 5e-7, 7e-7};
  const Vec3 voxels = in_voxels(as_vec3(as_vector(point_m) + as_vector(nudge_m)));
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
  if (as_vector(directions[0]).dot(as_vector(directions[1]).cross(as_vector(directions[2]))) == 0)
    return std::nullopt;
  return directions;
}

std::string letters_of_axes(const VoxelGrid& grid) {
  std::string letters;
  std::array<bool, 3> taken{};
  for (Vec3 step : grid.steps_m) {
    for (int axis = 0; axis < 3; ++axis) step[axis] *= taken[axis] ? 0 : 1;
    const int axis = main_axis(step);
    taken[axis] = true;
    letters += direction_letters[step[axis] < 0 ? axis + 3 : axis];
  }
  return letters;
}

VoxelGrid upright_grid(const VoxelIndex& shape, const Vec3& spacing, std::string_view letters) {
  VoxelGrid grid{shape, directions_of_letters(letters).value()};
  for (int axis = 0; axis < 3; ++axis)
    grid.steps_m[axis] = as_vec3(as_vector(grid.steps_m[axis]) * spacing[axis]);
  return grid;
}

VoxelGrid with_reversed_axes(VoxelGrid grid) {
  std::swap(grid.shape[0], grid.shape[2]);
  std::swap(grid.steps_m[0], grid.steps_m[2]);
  return grid;
}

}  // namespace endorange
