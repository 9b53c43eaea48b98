#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "endorange/support/geometry.hpp"

namespace endorange {

using Index3 = std::array<int, 3>;

/// The planes of a rectilinear grid along one axis. Cell n lies between nodes n and n + 1.
struct GridAxis {
  std::vector<double> nodes_m;

  [[nodiscard]] static GridAxis uniform(double first_m, double cell_m, int cells);

  [[nodiscard]] int cells() const { return static_cast<int>(nodes_m.size()) - 1; }
  [[nodiscard]] double width_m(int cell) const { return nodes_m[cell + 1] - nodes_m[cell]; }
  [[nodiscard]] double centre_m(int cell) const { return (nodes_m[cell] + nodes_m[cell + 1]) / 2; }

  /// Between the centres of the cells on either side of `node`.
  [[nodiscard]] double dual_width_m(int node) const {
    return node == 0 ? width_m(0) : centre_m(node) - centre_m(node - 1);
  }
  [[nodiscard]] int nearest_node(double position_m) const;
};

/// Cell (i, j, k) owns the three E edges that leave its low corner, and the H on its three low faces.
/// The outer walls are metal.
struct Grid {
  std::array<GridAxis, 3> axes;

  [[nodiscard]] Index3 shape() const { return {axes[0].cells(), axes[1].cells(), axes[2].cells()}; }
  [[nodiscard]] std::int64_t cell_count() const {
    return std::int64_t{axes[0].cells()} * axes[1].cells() * axes[2].cells();
  }
  [[nodiscard]] Vec3 node_m(const Index3& node) const {
    return {axes[0].nodes_m[node[0]], axes[1].nodes_m[node[1]], axes[2].nodes_m[node[2]]};
  }

  /// 0.99 of the Courant limit of the smallest cell, in vacuum.
  [[nodiscard]] double stable_time_step_s() const;
};

}  // namespace endorange
