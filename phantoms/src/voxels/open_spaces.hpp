#pragma once

// The spaces beside a body that are open to the volume's faces: the air around it, and whatever lung, airway
// or gut the volume's edge has cut open.

#include <functional>

#include "voxels/masks.hpp"

namespace endorange {

/// A voxel of a space, and the step from it into the body.
struct WallPoint {
  VoxelIndex voxel{};
  int axis = 0;
  int step = 1;

  /// The voxel that lies so many steps into the body; negative ones lead into the space.
  [[nodiscard]] VoxelIndex after(int steps) const {
    VoxelIndex other = voxel;
    other[axis] += steps * step;
    return other;
  }
};

struct OpenSpace {
  std::vector<WallPoint> wall{};  ///< An even sample of it.
  double wall_m2 = 0;
  int faces = 0;  ///< Of the volume, that it reaches.
  /// Of the rays that leave its wall, the share that meets the body again: none for a convex body, and about
  /// half for a ball that is cut in two.
  double enclosure = 0;

  /// The skin of real trunks, with its grooves, stays below this.
  [[nodiscard]] bool is_concave() const { return enclosure > 0.15; }

  template <class Predicate>
  [[nodiscard]] double share_of_wall(const Predicate& holds) const {
    double count = 0;
    for (const WallPoint& point : wall) count += holds(point) ? 1 : 0;
    return count / static_cast<double>(wall.size());
  }
};

/// The voxels of those connected spaces that touch the body and the volume's faces, and that
/// `is_pocket` takes to lie within the body.
[[nodiscard]] std::vector<std::uint32_t> cut_pockets(const VoxelGrid& grid, const VoxelMask& body,
                                                     const std::function<bool(const OpenSpace&)>& is_pocket);

}  // namespace endorange
