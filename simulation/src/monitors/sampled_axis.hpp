#pragma once

#include <array>
#include <vector>

#include "endorange/solver/interpolation.hpp"

namespace endorange {

/// The cells of a stored volume along one axis. They are those of the unfolded grid, or one around a plane.
struct SampledAxis {
  /// The cells that have their centres between two places, or the one nearest to them.
  [[nodiscard]] static SampledAxis between(const GridAxis& stored, double low_m, double high_m);
  [[nodiscard]] static SampledAxis plane(const GridAxis& stored, double place_m);

  /// The solver's cells that the taps use.
  [[nodiscard]] int first_stored() const;
  [[nodiscard]] int end_stored() const;

  GridAxis cells;
  /// For a component that lies on nodes, and for one at centres: what gives it at the centre of each cell.
  std::array<std::vector<std::vector<AxisWeight>>, 2> taps;
};

/// What gives a component at `place_m`, from the cells of `stored`, whose unfolded form is `whole`.
[[nodiscard]] std::vector<AxisWeight> axis_taps(const GridAxis& stored, const GridAxis& whole,
                                                bool at_centres, double place_m);

/// Cells for a volume in another frame than the grid's: cubes of the grid's mean cell, or of half that in a
/// plane. Where `box` has no thickness, one cell lies around it.
[[nodiscard]] Grid resampling_grid(const Box& box, const Grid& simulated);

using SampledAxes = std::array<SampledAxis, 3>;

[[nodiscard]] inline Grid grid_of(const SampledAxes& axes) {
  return {{axes[0].cells, axes[1].cells, axes[2].cells}};
}

}  // namespace endorange
