#include "voxels/open_spaces.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "readers/grid_geometry.hpp"

namespace endorange {
namespace {

double enclosure_of(const VoxelIndex& shape, const VoxelMask& body, const std::vector<WallPoint>& wall) {
  constexpr int roughness = 2;  // A ray that ends within so many voxels tells nothing of the wall's shape.
  double rays = 0;
  double hits = 0;
  for (const WallPoint& point : wall) {
    for_each_voxel({3, 3, 3}, [&](const VoxelIndex& way) {
      if (way[point.axis] - 1 != -point.step) return;
      VoxelIndex voxel = point.voxel;
      int steps = 0;
      for (; has_voxel(shape, voxel) && body[voxel_offset(shape, voxel)] == 0; ++steps) {
        for (int axis = 0; axis < 3; ++axis) voxel[axis] += way[axis] - 1;
      }
      const bool hits_body = has_voxel(shape, voxel);
      if (hits_body && steps <= roughness) return;
      ++rays;
      hits += hits_body ? 1 : 0;
    });
  }
  return rays > 0 ? hits / rays : 1;
}

OpenSpace describe_space(const VoxelGrid& grid, const VoxelMask& body, const VoxelMask& near_body,
                         const std::vector<std::uint32_t>& voxels) {
  constexpr std::size_t most_points = 2000;
  const VoxelIndex& shape = grid.shape;
  const Vec3 spacing = spacing_m(grid);
  OpenSpace space;
  std::vector<WallPoint> wall;
  std::bitset<6> faces;
  for (const std::uint32_t at : voxels) {
    const auto row = static_cast<int>(at / shape[0]);
    const VoxelIndex voxel{static_cast<int>(at % shape[0]), row % shape[1], row / shape[1]};
    for (int side = 0; side < 6; ++side) {
      const WallPoint point{voxel, side / 2, side % 2 == 0 ? -1 : 1};
      if (voxel[point.axis] == side % 2 * (shape[point.axis] - 1)) {
        faces.set(side);
      } else if (near_body[at] != 0 && body[voxel_offset(shape, point.after(1))] != 0) {
        wall.push_back(point);
        space.wall_m2 += spacing[(point.axis + 1) % 3] * spacing[(point.axis + 2) % 3];
      }
    }
  }
  const std::size_t count = std::min(wall.size(), most_points);
  space.wall.reserve(count);
  for (std::size_t point = 0; point < count; ++point) space.wall.push_back(wall[point * wall.size() / count]);
  space.faces = static_cast<int>(faces.count());
  space.enclosure = enclosure_of(shape, body, space.wall);
  return space;
}

}  // namespace

std::vector<std::uint32_t> cut_pockets(const VoxelGrid& grid, const VoxelMask& body,
                                       const std::function<bool(const OpenSpace&)>& is_pocket) {
  VoxelMask spaces(body.size());
  std::ranges::transform(body, spaces.begin(), [](std::uint8_t inside) { return 1 - inside; });
  VoxelMask near_body = body;
  spread(near_body, grid.shape, {1, 1, 1}, 1);
  std::vector<std::uint32_t> pockets;
  for (int side = 0; side < 6; ++side) {
    for_each_on_face(grid.shape, side / 2, side % 2, [&](const VoxelIndex& voxel) {
      if (spaces[voxel_offset(grid.shape, voxel)] == 0) return;
      const std::vector<std::uint32_t> voxels =
          take_component(spaces, grid.shape, voxel_offset(grid.shape, voxel));
      const OpenSpace space = describe_space(grid, body, near_body, voxels);
      if (!space.wall.empty() && is_pocket(space))
        pockets.insert(pockets.end(), voxels.begin(), voxels.end());
    });
  }
  return pockets;
}

}  // namespace endorange
