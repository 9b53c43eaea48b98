#pragma once

#include <array>

namespace endorange {

using Vec3 = std::array<double, 3>;

struct Box {
  Vec3 low_m{};
  Vec3 high_m{};
};

/// The least box that holds both.
[[nodiscard]] Box enclosing(Box box, const Box& other);
[[nodiscard]] Box widened(Box box, double margin_m);

/// Where an inner frame lies in an outer one. Right angles and zero shifts are exact.
struct Pose {
  Vec3 origin_m{};
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< Of unit length, and right-handed.

  [[nodiscard]] Vec3 outer_direction(const Vec3& inner) const;
  [[nodiscard]] Vec3 inner_direction(const Vec3& outer) const;
  [[nodiscard]] Vec3 outer_point(const Vec3& inner_m) const;
  [[nodiscard]] Vec3 inner_point(const Vec3& outer_m) const;
  [[nodiscard]] Box outer_bounds(const Box& inner) const;
  /// Of a frame that is given in this one.
  [[nodiscard]] Pose outer_pose(const Pose& inner) const;
  [[nodiscard]] Pose inverse() const;
  bool operator==(const Pose&) const = default;
};

}  // namespace endorange
