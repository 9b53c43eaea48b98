#include "monitors/map_cutter.hpp"

#include <fmt/format.h>

#include <cmath>

#include "endorange/support/constants.hpp"

namespace endorange {

MapCutter::MapCutter(const Grid& grid, double y_m) : grid_(grid) {
  if (grid.axes[0].cells() == 1) {
    normal_ = 0;
    across_ = 1;
  } else if (grid.axes[2].cells() == 1) {
    normal_ = 2;
    up_ = 1;
  } else {
    while (layer_ + 1 < grid.axes[1].cells() && grid.axes[1].nodes_m[layer_ + 1] <= y_m) ++layer_;
  }
}

FieldMap MapCutter::blank_map(const std::string& name, const std::string& frame,
                              const std::string& label) const {
  const double place_mm = std::round(100 * grid_.axes[normal_].centre_m(layer_) / millimetre) / 100 + 0.0;
  return {.name = name,
          .title = fmt::format("{}, {} = {:g} mm", frame, "xyz"[normal_], place_mm),
          .label = label,
          .across_axis = across_,
          .up_axis = up_,
          .across_nodes_m = grid_.axes[across_].nodes_m,
          .up_nodes_m = grid_.axes[up_].nodes_m,
          .values = {},
          .materials = {}};
}

}  // namespace endorange
