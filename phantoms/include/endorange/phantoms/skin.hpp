#pragma once

// Places on the surface of a body, on any side of it.

#include <optional>
#include <vector>

#include "endorange/phantoms/body.hpp"

namespace endorange {

struct SkinPoint {
  Vec3 position_m{};
  Vec3 normal{0, 0, 1};  ///< Outwards, and smoothed over the steps of voxels.
};

/// From a point in the body or outside it. Nothing if there is no skin within `reach_m`.
[[nodiscard]] std::optional<SkinPoint> nearest_skin(const Body& body, const Vec3& point_m, double reach_m);

/// The unit vectors in the skin that are across `up` and nearest to it, and the normal: a right-handed frame.
[[nodiscard]] std::array<Vec3, 3> skin_axes(const Vec3& normal, const Vec3& up);

/// Points `spacing_m` apart along the skin, around `centre`, row by row from the bottom. Nothing if the skin
/// ends.
[[nodiscard]] std::optional<std::vector<SkinPoint>> skin_patch(const Body& body, const SkinPoint& centre,
                                                               const Vec3& up,
                                                               const std::array<int, 2>& count,
                                                               double spacing_m);

/// Points equally far apart along the skin, around `axis` through a point in the body. The first lies towards
/// `front`. Nothing unless the skin closes within `reach_m`.
[[nodiscard]] std::optional<std::vector<SkinPoint>> skin_belt(const Body& body, const Vec3& centre_m,
                                                              const Vec3& axis, const Vec3& front, int count,
                                                              double reach_m);

}  // namespace endorange
