#pragma once

#include <vector>

#include "endorange/solver/model.hpp"

namespace endorange {

enum class Field { e, h };

/// One stored number: a component of a field in a cell.
struct YeePoint {
  Index3 cell{};
  Field field = Field::e;
  int axis = 0;

  auto operator<=>(const YeePoint&) const = default;
};

[[nodiscard]] inline bool lies_at_centres(Field field, int component, int along) {
  return (along == component) == (field == Field::e);
}

struct WeightedPoint {
  YeePoint point;
  double weight = 0;
  bool is_image = false;  ///< It stands in for a point beyond a mirror.
};

using Stencil = std::vector<WeightedPoint>;

/// Interpolation of one component to the probe's place, by lagrange_weights along each axis. Linear
/// interpolation would lose up to 2 % of a wave in muscle on 0.5 mm cells. Beside an interface it is the
/// value of a fit to the points on the probe's side.
[[nodiscard]] Stencil interpolation_stencil(const Grid& grid, Field field, int axis, const Probe& probe);

/// The port's edges, each weighted by its length and its share of the current: the sum is the mean integral
/// of E from the negative terminal to the positive.
[[nodiscard]] Stencil port_stencil(const Grid& grid, const LumpedPort& port);

}  // namespace endorange
