#pragma once

#include <span>

#include "endorange/solver/grid.hpp"
#include "endorange/support/exposure.hpp"

namespace endorange {

/// Takes the plane that the report shows out of a volume, slab by slab.
class MapCutter {
 public:
  /// A volume is cut across y, at `y_m`. A plane is taken whole.
  MapCutter(const Grid& grid, double y_m);

  /// A line or a point gives no picture.
  [[nodiscard]] bool has_picture() const {
    return grid_.axes[across_].cells() > 1 && grid_.axes[up_].cells() > 1;
  }

  [[nodiscard]] int layer() const { return layer_; }
  [[nodiscard]] FieldMap blank_map(const std::string& name, const std::string& frame,
                                   const std::string& label) const;

  template <class Value>
  void append_cut(std::span<const Value> slab, std::vector<Value>& picture) const {
    const std::size_t row = grid_.axes[0].cells(), plane = row * grid_.axes[1].cells();
    const std::size_t count = normal_ == 1 ? row : plane, start = normal_ == 1 ? layer_ * row : 0;
    for (std::size_t at = start; at < slab.size(); at += plane)
      picture.insert(picture.end(), &slab[at], &slab[at] + count);
  }

 private:
  Grid grid_;
  int normal_ = 1, across_ = 0, up_ = 2;
  int layer_ = 0;
};

}  // namespace endorange
