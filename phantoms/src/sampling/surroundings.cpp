#include <algorithm>
#include <cmath>

#include "endorange/phantoms/point_dipole.hpp"
#include "endorange/phantoms/skin.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

/// The tissue at a point, with all those that differ little from it.
class OwnMedium {
 public:
  OwnMedium(const Body& body, const Vec3& point_m, double frequency_hz, double cell_m)
      : body_(body),
        point_m_(point_m),
        frequency_hz_(frequency_hz),
        cell_m_(cell_m),
        own_(body.tissue(point_m)) {}

  /// How far it goes from the point, down and up along an axis.
  [[nodiscard]] std::array<double, 2> ends_m(int axis) const {
    std::array ends{-Surroundings::far_m, Surroundings::far_m};
    double top_m = Surroundings::far_m;
    for (const Slab& slab : line(as_vector(point_m_), axis)) {
      if (!includes(slab.tissue)) {
        if (top_m + slab.bottom_m > 0) {
          ends[1] = std::min(ends[1], slab.bottom_m);
        } else {
          ends[0] = std::max(ends[0], top_m);
        }
      }
      top_m = slab.bottom_m;
    }
    return ends;
  }

  /// The interface at one of those ends, if it is at a slant, and nearly flat over more than two cells.
  [[nodiscard]] std::optional<Interface> slanted_end(int axis, int side, double end_m) const {
    // The ends on lines beside it. No row of voxels repeats at both distances.
    constexpr double near_cells = 0.37, far_cells = 1.3, most_bend_cells = 0.1;
    Eigen::Vector3d on_end_m = as_vector(point_m_), normal = Eigen::Vector3d::Unit(axis);
    on_end_m[axis] += end_m;
    for (const int across : {(axis + 1) % 3, (axis + 2) % 3}) {
      const auto rise_cells = [&](double aside_cells) {
        return nearest_end_m(on_end_m + aside_cells * cell_m_ * Eigen::Vector3d::Unit(across), axis, side) /
               cell_m_;
      };
      const double slope = (rise_cells(near_cells) - rise_cells(-near_cells)) / (2 * near_cells);
      // Another axis meets a steeper interface.
      if (!(std::abs(slope) < 1.2)) return std::nullopt;
      for (const double aside_cells : {near_cells, far_cells, -far_cells}) {
        if (!(std::abs(rise_cells(aside_cells) - slope * aside_cells) <
              most_bend_cells * std::abs(aside_cells)))
          return std::nullopt;
      }
      normal[across] = -slope;
    }
    normal.normalize();
    if (normal[axis] > 0.9999) return std::nullopt;
    if (side == 1) normal = -normal;
    const TissueIndex beyond = body_.tissue(as_vec3(on_end_m - 0.05 * cell_m_ * normal));
    return Interface{as_vec3(on_end_m), as_vec3(normal), permittivity(own_) > permittivity(beyond)};
  }

  [[nodiscard]] double wavenumber_per_m(double frequency_hz) const {
    return 2 * pi * frequency_hz / speed_of_light_m_per_s *
           std::sqrt(relative_permittivity(body_.tissues()[own_], frequency_hz)).real();
  }

  static constexpr double reach_cells = 7;

 private:
  [[nodiscard]] double permittivity(TissueIndex tissue) const {
    return std::abs(relative_permittivity(body_.tissues()[tissue], frequency_hz_));
  }

  [[nodiscard]] bool includes(TissueIndex tissue) const {
    constexpr double least_jump = 1.4;  // A smaller one harms less than to interpolate from one side.
    return tissue == own_ ||
           std::abs(std::log(permittivity(tissue) / permittivity(own_))) <= std::log(least_jump);
  }

  [[nodiscard]] Column line(const Eigen::Vector3d& through_m, int axis, double cells = reach_cells) const {
    return body_.line(as_vec3(through_m), Pose{}.axes[axis], -cells * cell_m_, cells * cell_m_);
  }

  /// The lower (`side` 0) or upper end that is nearest along the axis. Infinite if there is none.
  [[nodiscard]] double nearest_end_m(const Eigen::Vector3d& from_m, int axis, int side) const {
    const Column slabs = line(from_m, axis, 2);
    double nearest_m = HUGE_VAL;
    for (std::size_t n = 0; n + 1 < slabs.size(); ++n) {
      if (includes(slabs[n + side].tissue) && !includes(slabs[n + 1 - side].tissue) &&
          std::abs(slabs[n].bottom_m) < std::abs(nearest_m))
        nearest_m = slabs[n].bottom_m;
    }
    return nearest_m;
  }

  const Body& body_;
  Vec3 point_m_;
  double frequency_hz_, cell_m_;
  TissueIndex own_;
};

/// A fit must not reach across the medium's other ends either, which are level or too bent to have a plane.
void add_other_ends(const Vec3& point_m, double cell_m, Surroundings& surroundings) {
  std::vector<Interface> others;
  for (int axis = 0; axis < 3; ++axis) {
    for (const double end_m : {surroundings.medium.low_m[axis], surroundings.medium.high_m[axis]}) {
      if (std::isinf(end_m)) continue;
      Interface end{point_m, {}, true};
      end.point_m[axis] = end_m;
      end.normal[axis] = end_m == surroundings.medium.low_m[axis] ? 1 : -1;
      const auto holds_it = [&](const Interface& plane) {
        return (as_vector(end.point_m) - as_vector(plane.point_m)).dot(as_vector(plane.normal)) <
               0.3 * cell_m;
      };
      if (std::ranges::none_of(surroundings.slanted_ends, holds_it)) others.push_back(end);
    }
  }
  surroundings.slanted_ends.insert(surroundings.slanted_ends.end(), others.begin(), others.end());
}

}  // namespace

Surroundings surroundings_of(const Body& body, const Grid& grid, const Vec3& point_m, const Pulse& pulse,
                             bool finds_slanted_ends) {
  double cell_m = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = grid.axes[axis];
    const double stored_m = along.mirror == Mirror::none ? point_m[axis] : std::abs(point_m[axis]);
    cell_m = std::max(cell_m, along.width_m(std::min(along.nearest_node(stored_m), along.cells() - 1)));
  }
  Surroundings surroundings;
  if (body.tissue(point_m) == outside_air) {
    if (const auto skin = nearest_skin(body, point_m, OwnMedium::reach_cells * cell_m))
      surroundings.interface = {skin->position_m, skin->normal};
    return surroundings;
  }
  const OwnMedium own(body, point_m, pulse.center_hz, cell_m);
  for (int axis = 0; axis < 3; ++axis) {
    const std::array ends_m = own.ends_m(axis);
    surroundings.medium.low_m[axis] = point_m[axis] + ends_m[0];
    surroundings.medium.high_m[axis] = point_m[axis] + ends_m[1];
    for (const int side : {0, 1}) {
      if (std::isinf(ends_m[side]) || !finds_slanted_ends) continue;
      if (const auto end = own.slanted_end(axis, side, ends_m[side]))
        surroundings.slanted_ends.push_back(*end);
    }
  }
  if (!surroundings.slanted_ends.empty()) add_other_ends(point_m, cell_m, surroundings);
  surroundings.wavenumbers_per_m = {own.wavenumber_per_m(pulse.band().low_hz),
                                    own.wavenumber_per_m(pulse.band().high_hz)};
  return surroundings;
}

}  // namespace endorange
