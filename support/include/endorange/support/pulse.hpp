#pragma once

#include <cmath>

#include "endorange/support/constants.hpp"

namespace endorange {

struct Band {
  double low_hz = 0;
  double high_hz = 0;
};

/// The transmitted pulse, exp(-t² / 2σ²) sin(2π f₀ t), with t counted from its centre.
struct Pulse {
  double center_hz = 4.1e9;
  double bandwidth_hz = 1.4e9;  ///< Between the -10 dB points.

  [[nodiscard]] Band band() const { return {center_hz - bandwidth_hz / 2, center_hz + bandwidth_hz / 2}; }
  [[nodiscard]] double sigma_s() const { return std::sqrt(std::numbers::ln10) / (pi * bandwidth_hz); }

  /// From the start of a simulation to the pulse's centre. The switch-on step is then 88 dB down; it has
  /// to be small because its low frequencies cross tissue far better than the pulse does.
  [[nodiscard]] double delay_s() const { return 4.5 * sigma_s(); }

  [[nodiscard]] double envelope(double from_centre_s) const {
    return std::exp(-0.5 * std::pow(from_centre_s / sigma_s(), 2));
  }
  [[nodiscard]] double value(double from_centre_s) const {
    return envelope(from_centre_s) * std::sin(2 * pi * center_hz * from_centre_s);
  }
};

}  // namespace endorange
