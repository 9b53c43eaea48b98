#include "endorange/postproc/scattering.hpp"

#include <fmt/format.h>

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace endorange {
namespace {

Eigen::MatrixXcd against_first_resistance(const ScatteringSweep& sweep, std::size_t k) {
  const auto ports = std::ssize(sweep.resistances_ohm);
  const Eigen::Map<const Eigen::ArrayXd> own_ohm(sweep.resistances_ohm.data(), ports);
  const Eigen::ArrayXd steps = (own_ohm[0] - own_ohm) / (own_ohm[0] + own_ohm),
                       through = (1 - steps.square()).sqrt();
  Eigen::MatrixXcd less_step(ports, ports), echo(ports, ports);
  for (Eigen::Index to = 0; to < ports; ++to) {
    for (Eigen::Index from = 0; from < ports; ++from) {
      const Complex s = sweep.s[to][from][k];
      less_step(to, from) = (s - (to == from ? steps[to] : 0)) / through[to];
      echo(to, from) = ((to == from ? 1.0 : 0.0) - steps[to] * s) / through[to];
    }
  }
  return less_step * echo.inverse();
}

/// Between `from` and the next frequency, where the straight line through two values passes 0.
double crossing_hz(const FrequencyGrid& frequencies, std::size_t from, double before, double after) {
  return frequencies.at_hz(from) + frequencies.step_hz * before / (before - after);
}

}  // namespace

void ScatteringSweep::measure(std::span<const PortTrace> ports, double interval_s, std::size_t sender) {
  const std::vector<PortPhasors> sent = port_spectra(ports[sender], interval_s, frequencies);
  resistances_ohm.clear();
  s.resize(std::max(s.size(), ports.size()));
  for (auto& row : s) row.resize(s.size());
  for (std::size_t port = 0; port < ports.size(); ++port) {
    resistances_ohm.push_back(ports[port].resistance_ohm);
    const std::vector<PortPhasors> seen = port_spectra(ports[port], interval_s, frequencies);
    std::vector<Complex>& entry = s.at(port).at(sender);
    entry.resize(frequencies.count);
    for (std::size_t k = 0; k < entry.size(); ++k) entry[k] = seen[k].outgoing() / sent[k].incident();
  }
}

Complex ScatteringSweep::impedance_ohm(std::size_t port, std::size_t frequency) const {
  const Complex reflection = s[port][port][frequency];
  return resistances_ohm[port] * (1.0 + reflection) / (1.0 - reflection);
}

ScatteringSweep ScatteringSweep::within(Band band) const {
  constexpr double rounding = 1e-6;
  const auto place = [this](double hz) { return (hz - frequencies.first_hz) / frequencies.step_hz; };
  const auto count = static_cast<double>(frequencies.count);
  const auto first =
      static_cast<std::ptrdiff_t>(std::clamp(std::ceil(place(band.low_hz) - rounding), 0.0, count));
  const auto end =
      static_cast<std::ptrdiff_t>(std::clamp(std::floor(place(band.high_hz) + rounding) + 1, 0.0, count));
  ScatteringSweep part = *this;
  part.frequencies = {frequencies.at_hz(first), frequencies.step_hz, static_cast<std::size_t>(end - first)};
  for (auto& row : part.s) {
    for (std::vector<Complex>& entry : row) {
      if (!entry.empty()) entry = std::vector(entry.begin() + first, entry.begin() + end);
    }
  }
  return part;
}

std::string touchstone_text(const ScatteringSweep& sweep, std::span<const std::string> comments) {
  std::string text;
  for (std::string comment : comments) {
    std::ranges::replace_if(
        comment, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, ' ');
    text += fmt::format("! {}\n", comment);
  }
  text += fmt::format("# GHz S RI R {:.15g}\n", sweep.resistances_ohm[0]);
  for (std::size_t k = 0; k < sweep.frequencies.count; ++k) {
    text += fmt::format("{:.12g}", sweep.frequencies.at_hz(k) / gigahertz);
    Eigen::MatrixXcd s = against_first_resistance(sweep, k);
    // Two ports go column by column on one line. More go row by row, with at most four values on a line.
    if (s.rows() == 2) s.transposeInPlace();
    for (Eigen::Index row = 0; row < s.rows(); ++row) {
      for (Eigen::Index column = 0; column < s.cols(); ++column) {
        if (s.rows() > 2 && column % 4 == 0 && row + column > 0) text += '\n';
        const Complex value = s(row, column);
        text += fmt::format(" {: .8e} {: .8e}", value.real(), value.imag());
      }
    }
    text += '\n';
  }
  return text;
}

PortMatch port_match(const ScatteringSweep& sweep, std::size_t port) {
  constexpr double matched_db = -10;
  const FrequencyGrid& frequencies = sweep.frequencies;
  std::vector<double> levels_db(frequencies.count);
  std::ranges::transform(sweep.s[port][port], levels_db.begin(), level_db);
  const std::size_t middle = frequencies.count / 2;
  const auto best = static_cast<std::size_t>(std::ranges::min_element(levels_db) - levels_db.begin());
  PortMatch match{sweep.impedance_ohm(port, middle),
                  levels_db[middle],
                  std::ranges::max(levels_db),
                  levels_db[best],
                  frequencies.at_hz(best),
                  {},
                  {}};
  if (match.best_db < matched_db) {
    std::size_t low = best, high = best;
    while (low > 0 && levels_db[low - 1] < matched_db) --low;
    while (high + 1 < levels_db.size() && levels_db[high + 1] < matched_db) ++high;
    const auto edge_hz = [&](std::size_t from) {
      return crossing_hz(frequencies, from, levels_db[from] - matched_db, levels_db[from + 1] - matched_db);
    };
    match.matched = Band{low == 0 ? frequencies.first_hz : edge_hz(low - 1),
                         high + 1 == levels_db.size() ? frequencies.at_hz(high) : edge_hz(high)};
  }
  const auto detuning_hz = [&](double hz) { return std::abs(hz - frequencies.at_hz(middle)); };
  for (std::size_t k = 0; k + 1 < frequencies.count; ++k) {
    const double before_ohm = sweep.impedance_ohm(port, k).imag(),
                 after_ohm = sweep.impedance_ohm(port, k + 1).imag();
    if (!(before_ohm < 0 && after_ohm >= 0)) continue;
    const double hz = crossing_hz(frequencies, k, before_ohm, after_ohm);
    if (!match.resonance_hz || detuning_hz(hz) < detuning_hz(*match.resonance_hz)) match.resonance_hz = hz;
  }
  return match;
}

}  // namespace endorange
