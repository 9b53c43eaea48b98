#pragma once

#include <map>
#include <optional>
#include <vector>

#include "endorange/phantoms/implant.hpp"

namespace endorange {

/// The shape of an elliptic-disc dipole at its place in the body.
class PlacedDiscs {
 public:
  PlacedDiscs(const Antenna& antenna, const Vec3& feed_m);

  /// From the antenna's own axes, with the feed at the origin, to the body's.
  [[nodiscard]] Vec3 place_m(const Vec3& own_m) const;

  /// The lowest and the highest z at which a vertical line is in the insulation.
  [[nodiscard]] std::optional<std::array<double, 2>> insulated_span_m(double x_m, double y_m) const;

  /// Whether a disc passes through the box of this size around the point: 1 for the positive terminal's,
  /// -1 for the other, else 0.
  [[nodiscard]] int disc_at(const Vec3& point_m, const Vec3& size_m) const;

  // These three take a grid without mirrors.

  /// Every edge that touches the antenna leaves one of these.
  [[nodiscard]] std::vector<Index3> nodes_around(const Grid& grid) const;

  /// Each with its disc, as disc_at() numbers them. The port's staircases end on such nodes.
  using MetalNodes = std::map<Index3, int>;
  [[nodiscard]] MetalNodes metal_nodes(const Grid& grid) const;

  /// Averaging over cells would short a slanted coat, which is about a cell thick and has a tenth of the
  /// tissue's permittivity. Its capacitance comes out right if each edge takes what lies along itself alone.
  [[nodiscard]] CoatedEdge coating(const Grid& grid, const GridEdge& edge, const MetalNodes& metal) const;

  [[nodiscard]] Vec3 terminal_m(int side) const { return place_m({side * disc_.gap_m / 2, 0, 0}); }

  /// Across the strip that bridges the gap, which is half as wide as it is long.
  [[nodiscard]] Vec3 feed_width_m() const;

 private:
  [[nodiscard]] Vec3 own_m(const Vec3& point_m) const;

  /// Convex, and negative inside the insulation.
  [[nodiscard]] double outside_coat(const Vec3& point_m) const;
  [[nodiscard]] double centre_m() const { return (disc_.gap_m + disc_.disc_length_m) / 2; }

  EllipticDiscDipole disc_;
  std::array<Vec3, 3> axes_;
  Vec3 half_size_m_;
  Vec3 feed_m_;
};

}  // namespace endorange
