#pragma once

// By reciprocity, the field that a receiver would send to a place is its response to a dipole there. All is
// in the body's frame.

#include <complex>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "endorange/support/fft.hpp"
#include "endorange/support/pulse.hpp"
#include "endorange/support/volume.hpp"

namespace endorange {

class Hdf5Archive;

/// Points that are equally far apart along x, y and z.
struct Lattice {
  Vec3 origin_m{};
  double spacing_m = 0;
  VoxelIndex shape{};

  [[nodiscard]] Vec3 point_m(const VoxelIndex& index) const;
  /// It may lie beyond `shape`.
  [[nodiscard]] VoxelIndex nearest(const Vec3& at_m) const;
};

/// Each lies within the one before. The implant is in the region, and is looked for a little beyond it.
enum class MapZone : std::uint16_t { none, stored, searched, region };

/// One component of E at one receiver.
struct MapChannel {
  std::size_t receiver = 0;
  Vec3 position_m{};
  Vec3 direction{};
};

/// Where and at which frequencies a case's maps are taken.
struct MapLayout {
  Pulse pulse{};
  double peak_source = 0;  ///< Of the implant's pulse: in A·m, or in V at a port.
  double pulse_energy_j = 0;
  std::vector<double> frequencies_hz{};  ///< Evenly spaced.
  std::vector<MapChannel> channels{};
  Lattice lattice{};
  std::vector<MapZone> zones{};  ///< Of each point, x fastest.
  double shortest_wave_m = 0;

  [[nodiscard]] std::size_t receivers() const { return channels.back().receiver + 1; }
  [[nodiscard]] double step_hz() const { return frequencies_hz[1] - frequencies_hz[0]; }
  [[nodiscard]] std::size_t stored_points() const;
  [[nodiscard]] MapZone zone_at(const Vec3& at_m) const;
  /// Those in `least` or a zone within it, of every `stride`-th point along each axis.
  [[nodiscard]] std::vector<Vec3> points_m(MapZone least, int stride = 1) const;
};

/// One of the point dipoles that stand for an antenna, in the antenna's frame.
struct CurrentElement {
  Vec3 offset_m{};
  int axis = 0;
  std::vector<Complex> moments_a_m{};  ///< At each frequency, for a source of 1.
};

/// What each channel takes at each frequency, in V/m for a source of 1. Frequency runs fastest.
using ChannelSpectra = std::vector<Complex>;

struct FieldMaps {
  MapLayout layout;
  /// For 1 A·m, by stored point, channel, frequency, component, and real and imaginary part.
  std::vector<float> e_v_per_m{};
  std::vector<CurrentElement> currents{};
  std::vector<CurrentElement> axial_currents{};  ///< The nearest that dipoles on the antenna's axis come.
  std::vector<Vec3> skin_m{};  ///< The points of the skin that are nearest to a sample of the region.
};

/// The spectra of an antenna at `pose`. `fields_at` gives E by channel, frequency and component at an
/// element.
template <class FieldsAt>
[[nodiscard]] ChannelSpectra spectra_of_currents(std::span<const CurrentElement> currents, const Pose& pose,
                                                 const FieldsAt& fields_at) {
  ChannelSpectra spectra;
  for (std::size_t number = 0; number < currents.size(); ++number) {
    const auto& [offset_m, axis, moments_a_m] = currents[number];
    const auto fields = fields_at(number, pose.outer_point(offset_m));
    spectra.resize(fields.size() / 3);
    for (std::size_t at = 0; at < fields.size(); ++at)
      spectra[at / 3] +=
          Complex(fields[at]) * pose.axes[axis][at % 3] * moments_a_m[at / 3 % moments_a_m.size()];
  }
  return spectra;
}

/// An implant at a known place, and its signals without noise.
struct KnownImplant {
  Pose pose{};
  ChannelSpectra spectra{};
};

/// A body that differs from the one of the maps.
struct TestBody {
  std::vector<KnownImplant> scattered{};
  std::vector<KnownImplant> track{};
};

void persist_map_layout(const Hdf5Archive& group, MapLayout& layout);
void persist_points(const Hdf5Archive& group, const std::string& name, std::vector<Vec3>& points,
                    const std::string& unit);
void persist_phasors(const Hdf5Archive& group, const std::string& name, std::vector<Complex>& phasors,
                     const std::string& unit);

}  // namespace endorange
