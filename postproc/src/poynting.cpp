#include "endorange/postproc/poynting.hpp"

#include <algorithm>

namespace endorange {

std::vector<float> poynting_magnitude(const VectorTrace& e_v_per_m, const VectorTrace& h_a_per_m) {
  std::vector<float> magnitude(e_v_per_m.size());
  std::ranges::transform(e_v_per_m, h_a_per_m, magnitude.begin(), [](const auto& e, const auto& h) {
    // In double, since the squares of weak fields underflow a float.
    return static_cast<float>(poynting_magnitude(Vec3{e[0], e[1], e[2]}, Vec3{h[0], h[1], h[2]}));
  });
  return magnitude;
}

}  // namespace endorange
