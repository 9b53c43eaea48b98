#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "endorange/support/geometry.hpp"

namespace endorange {

/// A limit on SAR, averaged over a cube of tissue.
struct SarLimit {
  double mass_kg = 0;
  double w_per_kg = 0;
};

/// For head and trunk, and the general public: the FCC's, and that of ICNIRP and IEEE C95.1.
inline constexpr std::array<SarLimit, 2> sar_limits{{{1e-3, 1.6}, {1e-2, 2.0}}};

struct PeakCube {
  double sar_w_per_kg = 0;
  Vec3 centre_m{};
  double side_m = 0;
  bool rests_on_surface = false;  ///< Its voxel is at the centre of a face, and not at its own centre.
};

/// Where the power goes, for each watt that the antenna accepts.
struct Absorption {
  double frequency_hz = 0;      ///< Of a steady sine. 0 stands for a train of the case's pulses.
  double accepted_share = 1;    ///< Of the power that the source offers.
  double source_amplitude = 0;  ///< Of a steady sine: the source's volts, or a point dipole's A·m.
  std::vector<double> by_material_w;
  double outgoing_w = 0;  ///< Out of the simulated part of the body, into the air or the rest of the body.
  double peak_local_w_per_kg = 0;
  Vec3 peak_local_m{};
  std::array<std::optional<PeakCube>, sar_limits.size()> cubes{};

  [[nodiscard]] bool is_pulse() const { return frequency_hz == 0; }
  [[nodiscard]] double absorbed_w() const;

  /// The mean power that the source may offer under one of sar_limits; nothing if there is no such cube.
  [[nodiscard]] std::optional<double> largest_input_w(std::size_t limit) const;
};

struct Exposure {
  /// Without one, the source is a point, and what it delivers on the grid stands for the accepted power.
  bool has_port = true;
  std::vector<std::string> materials;
  std::vector<double> masses_kg;  ///< Of each material in the simulated part; 0 for what is not tissue.
  std::vector<Absorption> absorptions;
};

struct PulseTrain {
  double pulse_energy_j = 0;  ///< That the source offers.
  double repetition_hz = 0;

  [[nodiscard]] double mean_power_w() const { return pulse_energy_j * repetition_hz; }
};

/// A magnitude on a plane of cells, for a picture.
struct FieldMap {
  std::string name;   ///< Of the monitor.
  std::string title;  ///< The frequency or the time, and the plane.
  std::string label;  ///< The quantity and its unit.
  int across_axis = 0;
  int up_axis = 2;
  std::vector<double> across_nodes_m, up_nodes_m;
  std::vector<float> values;  ///< Row by row from the bottom.
  std::vector<std::uint16_t> materials;
};

}  // namespace endorange
