#include "endorange/support/geometry.hpp"

#include <algorithm>

#include "endorange/support/vectors.hpp"

namespace endorange {

Box enclosing(Box box, const Box& other) {
  for (int axis = 0; axis < 3; ++axis) {
    box.low_m[axis] = std::min(box.low_m[axis], other.low_m[axis]);
    box.high_m[axis] = std::max(box.high_m[axis], other.high_m[axis]);
  }
  return box;
}

Box widened(Box box, double margin_m) {
  for (double& low_m : box.low_m) low_m -= margin_m;
  for (double& high_m : box.high_m) high_m += margin_m;
  return box;
}

Vec3 Pose::outer_direction(const Vec3& inner) const {
  return as_vec3(inner[0] * as_vector(axes[0]) + inner[1] * as_vector(axes[1]) +
                 inner[2] * as_vector(axes[2]));
}

Vec3 Pose::inner_direction(const Vec3& outer) const {
  const Eigen::Vector3d v = as_vector(outer);
  return {v.dot(as_vector(axes[0])), v.dot(as_vector(axes[1])), v.dot(as_vector(axes[2]))};
}

Vec3 Pose::outer_point(const Vec3& inner_m) const {
  return as_vec3(as_vector(origin_m) + as_vector(outer_direction(inner_m)));
}

Vec3 Pose::inner_point(const Vec3& outer_m) const {
  return inner_direction(as_vec3(as_vector(outer_m) - as_vector(origin_m)));
}

Box Pose::outer_bounds(const Box& inner) const {
  Box bounds{outer_point(inner.low_m), outer_point(inner.low_m)};
  for (int corner = 1; corner < 8; ++corner) {
    Vec3 point_m{};
    for (int axis = 0; axis < 3; ++axis)
      point_m[axis] = ((corner >> axis) % 2 == 0 ? inner.low_m : inner.high_m)[axis];
    point_m = outer_point(point_m);
    bounds = enclosing(bounds, {point_m, point_m});
  }
  return bounds;
}

Pose Pose::outer_pose(const Pose& inner) const {
  return {outer_point(inner.origin_m),
          {outer_direction(inner.axes[0]), outer_direction(inner.axes[1]), outer_direction(inner.axes[2])}};
}

Pose Pose::inverse() const {
  return {inner_point({}),
          {inner_direction({1, 0, 0}), inner_direction({0, 1, 0}), inner_direction({0, 0, 1})}};
}

}  // namespace endorange
