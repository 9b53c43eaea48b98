#pragma once

#include <array>

namespace endorange {

/// x, y, z. The skin above the implant is at the origin and the air is towards +z.
using Vec3 = std::array<double, 3>;

struct Box {
  Vec3 low_m{};
  Vec3 high_m{};
};

}  // namespace endorange
