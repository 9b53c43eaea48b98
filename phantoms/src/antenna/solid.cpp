#include "endorange/phantoms/solid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "readers/vectors.hpp"

namespace endorange {
namespace {

Vec3 unit_along(int axis, double sign = 1) {
  Vec3 direction{};
  direction[axis] = sign;
  return direction;
}

}  // namespace

Solid Solid::cylinder(const Vec3& from_m, const Vec3& to_m, double radius_m) {
  const Vec3 line_m = vec::between(from_m, to_m), along = vec::unit(line_m);
  // An axis of the grid that is perpendicular to the cylinder becomes one of its own.
  const auto flattest = std::ranges::min_element(along, {}, [](double part) { return std::abs(part); });
  const Vec3 across = vec::unit(vec::cross(along, unit_along(static_cast<int>(flattest - along.begin()))));
  return {.centre_m = vec::moved(from_m, line_m, 0.5),
          .axes = {along, across, vec::cross(along, across)},
          .half_m = {vec::norm(line_m) / 2, radius_m, radius_m},
          .is_round = {false, true, true}};
}

Vec3 Solid::farthest_m(const Vec3& direction) const {
  Vec3 pull{};
  double round_pull = 0;
  for (int own = 0; own < 3; ++own) {
    pull[own] = half_m[own] * vec::dot(axes[own], direction);
    if (is_round[own]) round_pull = std::hypot(round_pull, pull[own]);
  }
  Vec3 point_m = centre_m;
  for (int own = 0; own < 3; ++own) {
    if (pull[own] == 0) continue;
    const double share = pull[own] / (is_round[own] ? round_pull : std::abs(pull[own]));
    point_m = vec::moved(point_m, axes[own], share * half_m[own]);
  }
  return point_m;
}

Box Solid::bounds() const {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.low_m[axis] = farthest_m(unit_along(axis, -1))[axis];
    box.high_m[axis] = farthest_m(unit_along(axis))[axis];
  }
  return box;
}

bool Solid::holds(const Vec3& point_m, const Vec3& with_half_m) const {
  const Vec3 offset_m = vec::between(centre_m, point_m);
  double radius_squared = 0;
  for (int own = 0; own < 3; ++own) {
    const double at_m = vec::dot(offset_m, axes[own]);
    if (std::abs(at_m) > with_half_m[own]) return false;
    if (is_round[own]) radius_squared += std::pow(at_m / with_half_m[own], 2);
  }
  return radius_squared <= 1;
}

std::optional<std::array<double, 2>> Solid::span_m(const Vec3& from_m, int axis) const {
  const Vec3 offset_m = vec::between(centre_m, from_m);
  double low_m = -std::numeric_limits<double>::infinity(), high_m = -low_m;
  const auto keep_within = [&](double middle_m, double reach_m) {
    low_m = std::max(low_m, middle_m - reach_m);
    high_m = std::min(high_m, middle_m + reach_m);
  };
  double a = 0, b = 0, c = -1;  // The round axes hold the line where a t² + 2 b t + c < 0.
  for (int own = 0; own < 3; ++own) {
    const double at_m = vec::dot(offset_m, axes[own]);
    const double slope = std::abs(axes[own][axis]) < 1e-9 ? 0 : axes[own][axis];
    if (is_round[own]) {
      const double squared_m2 = half_m[own] * half_m[own];
      a += slope * slope / squared_m2;
      b += slope * at_m / squared_m2;
      c += at_m * at_m / squared_m2;
    } else if (slope != 0) {
      keep_within(-at_m / slope, half_m[own] / std::abs(slope));
    } else if (std::abs(at_m) >= half_m[own]) {
      return std::nullopt;
    }
  }
  if (a == 0 ? c >= 0 : b * b <= a * c) return std::nullopt;
  if (a > 0) keep_within(-b / a, std::sqrt(b * b - a * c) / a);
  return low_m < high_m ? std::optional(std::array{low_m, high_m}) : std::nullopt;
}

std::optional<int> Solid::own_axis_along(int axis) const {
  for (int own = 0; own < 3; ++own) {
    if (std::abs(axes[own][axis]) > 1 - 1e-12) return own;
  }
  return std::nullopt;
}

// Convex shapes are equal if they reach equally far in every direction. These are in no special relation.
bool Solid::has_image(const Solid& other, int axis) const {
  constexpr int directions = 16;
  for (int n = 1; n <= directions; ++n) {
    const Vec3 direction{std::sin(1.3 * n), std::sin(2.9 * n + 1), std::sin(4.7 * n + 2)};
    Vec3 image = direction;
    image[axis] = -image[axis];
    if (std::abs(vec::dot(farthest_m(direction), direction) - vec::dot(other.farthest_m(image), image)) >
        1e-9)
      return false;
  }
  return true;
}

// Gilbert's descent towards the shortest vector between the two. It is slow between parallel faces and
// crossed wires, so their normals are tried first.
double separation_m(const Solid& first, const Solid& second) {
  constexpr int most_steps = 300;
  const auto nearest_m = [&](const Vec3& direction) {
    return vec::between(first.farthest_m(direction), second.farthest_m(vec::scaled(direction, -1)));
  };
  double widest_m = 0;
  const Vec3 common = vec::cross(first.axes[0], second.axes[0]);
  for (const Vec3& normal : {first.axes[0], first.axes[1], first.axes[2], second.axes[0], second.axes[1],
                             second.axes[2], vec::norm(common) > 1e-6 ? vec::unit(common) : first.axes[0]}) {
    for (const Vec3& direction : {normal, vec::scaled(normal, -1)})
      widest_m = std::max(widest_m, vec::dot(nearest_m(direction), direction));
  }
  Vec3 link_m = vec::between(first.centre_m, second.centre_m);
  for (int step = 0; step < most_steps && vec::norm(link_m) > 1.01 * widest_m + 1e-9; ++step) {
    const Vec3 direction = vec::unit(link_m), better_m = nearest_m(direction);
    widest_m = std::max(widest_m, vec::dot(better_m, direction));
    const Vec3 way_m = vec::between(link_m, better_m);
    if (vec::norm(way_m) == 0) break;
    link_m =
        vec::moved(link_m, way_m, std::clamp(-vec::dot(link_m, way_m) / vec::dot(way_m, way_m), 0.0, 1.0));
  }
  return widest_m;
}

}  // namespace endorange
