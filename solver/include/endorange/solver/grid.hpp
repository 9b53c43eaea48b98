#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "endorange/support/geometry.hpp"

namespace endorange {

using Index3 = std::array<int, 3>;

/// The edge that leaves `node` up `axis`.
struct GridEdge {
  Index3 node{};
  int axis = 0;

  [[nodiscard]] Index3 end() const {
    Index3 next = node;
    ++next[axis];
    return next;
  }
  auto operator<=>(const GridEdge&) const = default;
};

/// The axis of the edge that joins two neighbouring nodes.
[[nodiscard]] inline int axis_between(const Index3& first, const Index3& second) {
  if (first[0] != second[0]) return 0;
  return first[1] != second[1] ? 1 : 2;
}

/// What a plane of symmetry is to the fields: the tangential part of E, or of H, is zero on it.
enum class Mirror { none, electric, magnetic };

/// The planes of a rectilinear grid along one axis. Cell n lies between nodes n and n + 1.
struct GridAxis {
  std::vector<double> nodes_m;
  /// With a mirror, the grid is half of a symmetric one, and the low end has no PML. The mirror is at 0,
  /// which must be node 0 or, for an electric one, the centre of cell 0.
  Mirror mirror = Mirror::none;
  /// For each node, c₂ of the four-point difference there: see differences.hpp. Empty in Yee's scheme.
  std::vector<double> outer_weights{};

  [[nodiscard]] static GridAxis uniform(double first_m, double cell_m, int cells);

  [[nodiscard]] int cells() const { return static_cast<int>(nodes_m.size()) - 1; }
  [[nodiscard]] double width_m(int cell) const { return nodes_m[cell + 1] - nodes_m[cell]; }
  [[nodiscard]] double centre_m(int cell) const { return (nodes_m[cell] + nodes_m[cell + 1]) / 2; }

  /// Between the centres of the cells on either side of `node`.
  [[nodiscard]] double dual_width_m(int node) const {
    return node == 0 ? width_m(0) : centre_m(node) - centre_m(node - 1);
  }
  [[nodiscard]] int nearest_node(double position_m) const;

  /// The cells beyond the mirror, which are not stored.
  [[nodiscard]] int image_cells() const;
  [[nodiscard]] bool mirror_cuts_cell() const { return mirror != Mirror::none && nodes_m[0] < 0; }
};

/// Cell (i, j, k) owns the three E edges that leave its low corner, and the H on its three low faces.
/// The outer walls are metal, unless they are mirrors.
struct Grid {
  std::array<GridAxis, 3> axes;
  double step_share = 1;  ///< Of the time step in vacuum. Metal may need less, and tissue allow more.

  [[nodiscard]] Index3 shape() const { return {axes[0].cells(), axes[1].cells(), axes[2].cells()}; }
  [[nodiscard]] std::int64_t cell_count() const {
    return std::int64_t{axes[0].cells()} * axes[1].cells() * axes[2].cells();
  }
  [[nodiscard]] Vec3 node_m(const Index3& node) const {
    return {axes[0].nodes_m[node[0]], axes[1].nodes_m[node[1]], axes[2].nodes_m[node[2]]};
  }

  [[nodiscard]] bool has_four_point_differences() const {
    return !(axes[0].outer_weights.empty() && axes[1].outer_weights.empty() && axes[2].outer_weights.empty());
  }

  /// The whole grid, images included.
  [[nodiscard]] Grid unfolded() const;

  /// The nodes nearest to the points of a straight line, in order. Each is one edge from the one before.
  [[nodiscard]] std::vector<Index3> staircase(const Vec3& from_m, const Vec3& to_m) const;

  /// The staircases of many evenly spaced lines that make up a strip about this one.
  [[nodiscard]] std::vector<std::vector<Index3>> staircases(const Vec3& from_m, const Vec3& to_m,
                                                            const Vec3& width_m) const;

  /// In vacuum: the flux through a face, over the integral of H along its dual edge.
  [[nodiscard]] double face_inductance_h(const Index3& cell, int axis) const;

  /// `step_share` of 0.99 of the limit in vacuum. For Yee's scheme that is taken as Courant's for the
  /// smallest cell.
  [[nodiscard]] double stable_time_step_s() const;
};

}  // namespace endorange
