#pragma once

// Vec3 is a plain array, so that headers need no Eigen. Source files that calculate with it include this.

#include <Eigen/Geometry>

#include "endorange/support/geometry.hpp"

namespace endorange {

[[nodiscard]] inline Eigen::Vector3d as_vector(const Vec3& v) { return {v[0], v[1], v[2]}; }
[[nodiscard]] inline Vec3 as_vec3(const Eigen::Vector3d& v) { return {v[0], v[1], v[2]}; }

/// Not normalized(), which rounds otherwise: the digests of stored bodies depend on the last bit.
[[nodiscard]] inline Eigen::Vector3d unit_vector(const Eigen::Vector3d& v) { return v * (1 / v.norm()); }

/// The axis of the component that is largest in size.
[[nodiscard]] inline int main_axis(const Vec3& v) {
  int axis = 0;
  as_vector(v).cwiseAbs().maxCoeff(&axis);
  return axis;
}

}  // namespace endorange
