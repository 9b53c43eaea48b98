#pragma once

#include <algorithm>
#include <cmath>

#include "endorange/simulation/field_settings.hpp"

namespace endorange {

/// From the skin above the implant, were the skin flat.
[[nodiscard]] inline double farthest_receiver_m(const FieldSettings& fields) {
  double offset_m = 0;
  for (const auto& xy_m : fields.receivers.offsets_m)
    offset_m = std::max(offset_m, std::hypot(xy_m[0], xy_m[1]));
  return std::hypot(offset_m, std::ranges::max(fields.receivers.heights_m));
}

}  // namespace endorange
