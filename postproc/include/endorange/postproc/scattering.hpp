#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/postproc/port_spectra.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

/// S-parameters of any number of ports, against each port's own resistance.
struct ScatteringSweep {
  FrequencyGrid frequencies;
  std::vector<double> resistances_ohm;
  /// s[to][from] at each frequency, with ports numbered from 0.
  std::vector<std::vector<std::vector<Complex>>> s{};

  /// Fills in the column of `sender` from a simulation in which it alone sent.
  void measure(std::span<const PortTrace> ports, double interval_s, std::size_t sender);

  /// Into a port, with the others ending in their resistances.
  [[nodiscard]] Complex impedance_ohm(std::size_t port, std::size_t frequency) const;

  /// Without the frequencies outside the band.
  [[nodiscard]] ScatteringSweep within(Band band) const;
};

/// Touchstone 1, which every tool reads. That has one reference resistance, so further ports are renormalised
/// to the first one's. `comments` are lines of printable ASCII; anything else in them becomes a space.
[[nodiscard]] std::string touchstone_text(const ScatteringSweep& sweep,
                                          std::span<const std::string> comments);

/// How well a port is matched over a sweep.
struct PortMatch {
  Complex impedance_ohm;     ///< At the middle frequency.
  double reflection_db = 0;  ///< The same.
  double worst_db = 0;
  double best_db = 0;
  double best_hz = 0;
  std::optional<Band> matched;         ///< Below -10 dB, around `best_hz`, as far as the sweep goes.
  std::optional<double> resonance_hz;  ///< Nearest to the middle, where the reactance rises through 0.
};

[[nodiscard]] PortMatch port_match(const ScatteringSweep& sweep, std::size_t port);

/// Stands for no coupling at all, as between crossed antennas.
inline constexpr double least_level_db = -200;

[[nodiscard]] inline double power_level_db(double ratio) {
  return std::max(10 * std::log10(std::max(ratio, 0.0)), least_level_db);
}
[[nodiscard]] inline double level_db(Complex ratio) { return power_level_db(std::norm(ratio)); }

}  // namespace endorange
