#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "endorange/support/geometry.hpp"

namespace endorange {

/// The far field of a steady sine. θ counts from z, and φ from x towards y, in the results' frame.
struct Radiation {
  static constexpr int step_deg = 5, thetas = 180 / step_deg + 1, phis = 360 / step_deg;

  double frequency_hz = 0;
  double accepted_share = 1;  ///< Of the power that the source offers.
  /// Radiated over accepted power. Nothing if the fields cannot resolve one of the two.
  std::optional<double> efficiency{};
  double peak_directivity = 0;  ///< 0, with an empty pattern, if they cannot resolve the radiated power.
  Vec3 peak_direction{};
  /// The θ and φ parts, φ fastest. Their squares add up to the directivity.
  std::vector<std::array<std::complex<double>, 2>> pattern{};
};

}  // namespace endorange
