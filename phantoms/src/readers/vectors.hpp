#pragma once

#include <cmath>

#include "endorange/support/geometry.hpp"

namespace endorange::vec {

[[nodiscard]] inline double dot(const Vec3& a, const Vec3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
[[nodiscard]] inline double norm(const Vec3& a) { return std::sqrt(dot(a, a)); }
[[nodiscard]] inline Vec3 scaled(const Vec3& a, double by) { return {a[0] * by, a[1] * by, a[2] * by}; }
[[nodiscard]] inline Vec3 unit(const Vec3& a) { return scaled(a, 1 / norm(a)); }

[[nodiscard]] inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// from + times * step.
[[nodiscard]] inline Vec3 moved(const Vec3& from, const Vec3& step, double times) {
  return {from[0] + times * step[0], from[1] + times * step[1], from[2] + times * step[2]};
}

[[nodiscard]] inline Vec3 between(const Vec3& from, const Vec3& to) { return moved(to, from, -1); }

/// The axis of the component that is largest in size.
[[nodiscard]] inline int main_axis(const Vec3& a) {
  const int of_two = std::abs(a[1]) > std::abs(a[0]) ? 1 : 0;
  return std::abs(a[2]) > std::abs(a[of_two]) ? 2 : of_two;
}

}  // namespace endorange::vec
