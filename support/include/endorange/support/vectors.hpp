#pragma once

// Vec3 is a plain array, so that headers need no Eigen. Source files that calculate with it include this.

#include <Eigen/Geometry>

#include "endorange/support/geometry.hpp"

namespace endorange {

[[nodiscard]] inline Eigen::Vector3d as_vector(const Vec3& v) { return {v[0], v[1], v[2]}; }
[[nodiscard]] inline Vec3 as_vec3(const Eigen::Vector3d& v) { return {v[0], v[1], v[2]}; }

}  // namespace endorange
