#pragma once

#include <cmath>
#include <vector>

#include "endorange/support/geometry.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// |E × H| in W/m².
[[nodiscard]] inline double poynting_magnitude(const Vec3& e_v_per_m, const Vec3& h_a_per_m) {
  const auto cross = [&](int a, int b) { return e_v_per_m[a] * h_a_per_m[b] - e_v_per_m[b] * h_a_per_m[a]; };
  const double x = cross(1, 2), y = cross(2, 0), z = cross(0, 1);
  return std::sqrt(x * x + y * y + z * z);
}

/// The same at each instant.
[[nodiscard]] std::vector<float> poynting_magnitude(const VectorTrace& e_v_per_m,
                                                    const VectorTrace& h_a_per_m);

}  // namespace endorange
