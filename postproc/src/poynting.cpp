#include "endorange/postproc/poynting.hpp"

#include <algorithm>
#include <cmath>

namespace endorange {

std::vector<float> poynting_magnitude(const VectorTrace& e_v_per_m, const VectorTrace& h_a_per_m) {
  std::vector<float> magnitude(e_v_per_m.size());
  std::ranges::transform(e_v_per_m, h_a_per_m, magnitude.begin(), [](const auto& e, const auto& h) {
    // In double, since the squares of weak fields underflow a float.
    const auto cross = [&](int a, int b) { return double{e[a]} * h[b] - double{e[b]} * h[a]; };
    const double x = cross(1, 2), y = cross(2, 0), z = cross(0, 1);
    return static_cast<float>(std::sqrt(x * x + y * y + z * z));
  });
  return magnitude;
}

}  // namespace endorange
