#pragma once

#include <vector>

#include "endorange/solver/grid.hpp"

namespace endorange {

/// A stretch of an axis, and the largest cell that it may have.
struct Zone {
  double low_m = 0;
  double high_m = 0;
  double cell_m = 0;
};

struct AxisPlan {
  double low_m = 0;  ///< The ends, without the PML.
  double high_m = 0;
  std::vector<Zone> zones{};
  double growth = 0;               ///< Of the cell's size, for each length that it is away from a zone.
  std::vector<double> planes_m{};  ///< Nodes that it must have; rising, and at least one.
  Mirror mirror = Mirror::none;    ///< With one, the planes must be symmetric about 0.
  int pml_cells = 0;
  int multiple = 1;  ///< Of the number of cells. Spare ones widen the axis.
};

/// An upper bound on the cells, within a factor of three, that takes no time however absurd the plan is.
[[nodiscard]] double rough_cell_count(const AxisPlan& plan);

[[nodiscard]] GridAxis lay_out_axis(const AxisPlan& plan);

}  // namespace endorange
