#pragma once

#include <vector>

#include "endorange/postproc/spectrum.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// How strongly a run was driven at one frequency, on the scale of its monitors' sums.
struct SourceDrive {
  Complex source;        ///< A port's source voltage, or a point dipole's moment.
  double accepted = 0;   ///< By the port. For a point dipole, which has no such power, its moment squared.
  double available = 0;  ///< The same for a point dipole.

  /// Turns the sums into the phasors for 1 W accepted, or for 1 A·m, with the source at phase 0.
  [[nodiscard]] Complex to_unit_drive() const {
    return std::polar(1 / std::sqrt(accepted), -std::arg(source));
  }
};

/// From the traces as they were simulated. The transforms are divided by `unit_s`.
[[nodiscard]] std::vector<SourceDrive> drive_spectrum(const Traces& traces, const FrequencyGrid& frequencies,
                                                      double unit_s);

/// Throws std::runtime_error if the port accepts no power there.
[[nodiscard]] SourceDrive drive_at(const Traces& traces, double frequency_hz, double unit_s);

}  // namespace endorange
