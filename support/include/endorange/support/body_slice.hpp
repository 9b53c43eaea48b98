#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace endorange {

/// A picture of a plane through the body and the antennas, in square pixels.
struct BodySlice {
  double left_m = 0;    ///< Of the first column's left edge.
  double bottom_m = 0;  ///< Of the first row's lower edge.
  double pixel_m = 0;
  int columns = 0;
  int rows = 0;
  std::vector<std::uint16_t> pixels;  ///< Positions in `names`, row by row from the bottom.
  std::vector<std::string> names;     ///< "air" first; then tissues, "insulation" and "metal".
  int normal_axis = 1;

  [[nodiscard]] int across_axis() const { return normal_axis == 0 ? 1 : 0; }
  [[nodiscard]] int up_axis() const { return normal_axis == 2 ? 1 : 2; }
};

}  // namespace endorange
