#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace endorange {

/// A picture of the plane y = 0 through the body and the antenna, in square pixels.
struct BodySlice {
  double left_m = 0;    ///< x of the first column's left edge.
  double bottom_m = 0;  ///< z of the first row's lower edge.
  double pixel_m = 0;
  int columns = 0;
  int rows = 0;
  std::vector<std::uint16_t> pixels;  ///< Positions in `names`, row by row from the bottom.
  std::vector<std::string> names;     ///< "air" first; then tissues, "insulation" and "metal".
};

}  // namespace endorange
