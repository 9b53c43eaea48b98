#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "endorange/support/geometry.hpp"

namespace endorange {

/// x, y and z of a field at each instant.
using VectorTrace = std::vector<std::array<float, 3>>;

/// E and H at one place and the same instants.
struct ReceiverTrace {
  Vec3 position_m{};
  VectorTrace e_v_per_m;
  VectorTrace h_a_per_m;
};

struct PortTrace {
  double resistance_ohm = 0;
  std::vector<double> voltage_v;  ///< Across the terminals.
  std::vector<double> current_a;  ///< Into the antenna.
};

/// What one simulation recorded, without noise. Sample n of every trace is at n * interval_s.
struct Traces {
  double interval_s = 0;
  std::vector<double> source;  ///< A port's source voltage in V, or a point dipole's moment in A·m.
  std::vector<PortTrace> ports;
  std::vector<ReceiverTrace> receivers;

  [[nodiscard]] std::size_t samples() const { return source.size(); }
};

}  // namespace endorange
