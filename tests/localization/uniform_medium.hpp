#pragma once

// Maps and test bodies from the closed form of a dipole's field in uniform tissue.

#include <boost/random/uniform_on_sphere.hpp>
#include <boost/random/uniform_real_distribution.hpp>

#include "endorange/support/field_maps.hpp"
#include "endorange/support/random.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange::uniform_medium {

inline constexpr Complex muscle{52, -14};

/// Of a dipole of 1 A·m at `channel`.
inline Eigen::Vector3cd field(const MapChannel& channel, const Vec3& at_m, double frequency_hz,
                              Complex permittivity = muscle) {
  const Eigen::Vector3d to_m = as_vector(at_m) - as_vector(channel.position_m), out = to_m.normalized(),
                        along = as_vector(channel.direction);
  const double radians_per_m = 2 * pi * frequency_hz / speed_of_light_m_per_s;
  const Complex jkr = Complex{0, radians_per_m * to_m.norm()} * std::sqrt(permittivity),
                near = 1.0 / jkr + 1.0 / (jkr * jkr);
  return Complex{0, -radians_per_m * vacuum_impedance_ohm / (4 * pi * to_m.norm())} * std::exp(-jkr) *
         ((along - out.dot(along) * out).cast<Complex>() +
          near * (along - 3 * out.dot(along) * out).cast<Complex>());
}

/// Nine receivers 30 mm apart, over a region of 24 mm around 40 mm below them, at five points per wave.
inline FieldMaps maps() {
  FieldMaps made{{.pulse = {},
                  .peak_source = 4e-5,
                  .pulse_energy_j = 6e-13,
                  .lattice = {{-0.02, -0.02, -0.06}, 1.7e-3, {25, 25, 25}},
                  .shortest_wave_m = 8.5e-3}};
  MapLayout& layout = made.layout;
  for (int k = 0; k < 7; ++k) layout.frequencies_hz.push_back(3.4e9 + k * 1.4e9 / 6);
  for_each_voxel({3, 3, 1}, [&](const VoxelIndex& place) {
    const std::size_t number = layout.channels.size();
    layout.channels.push_back(
        {number, {0.03 * (place[0] - 1), 0.03 * (place[1] - 1), 0}, Pose{}.axes[number % 2]});
  });
  for_each_voxel(layout.lattice.shape, [&](const VoxelIndex& index) {
    const int from_middle =
        std::max({std::abs(index[0] - 12), std::abs(index[1] - 12), std::abs(index[2] - 12)});
    layout.zones.push_back(from_middle <= 7    ? MapZone::region
                           : from_middle <= 10 ? MapZone::searched
                                               : MapZone::stored);
    const Vec3 at_m = layout.lattice.point_m(index);
    if (index[2] == 0) made.skin_m.push_back({at_m[0], at_m[1], 0});
    for (const MapChannel& channel : layout.channels) {
      for (const double frequency_hz : layout.frequencies_hz) {
        for (const Complex part : field(channel, at_m, frequency_hz))
          made.e_v_per_m.insert(made.e_v_per_m.end(),
                                {static_cast<float>(part.real()), static_cast<float>(part.imag())});
      }
    }
  });
  made.currents = made.axial_currents = {{.moments_a_m = std::vector<Complex>(7, 1)}};
  return made;
}

inline KnownImplant implant(const MapLayout& layout, RandomEngine& random, Complex permittivity = muscle) {
  boost::random::uniform_real_distribution<> offset_m(-0.011, 0.011);
  KnownImplant known{{{offset_m(random), offset_m(random), offset_m(random) - 0.04}}};
  std::ranges::copy(boost::uniform_on_sphere<>(3)(random), known.pose.axes[0].begin());
  for (const MapChannel& channel : layout.channels) {
    for (const double frequency_hz : layout.frequencies_hz)
      known.spectra.push_back(as_vector(known.pose.axes[0])
                                  .cast<Complex>()
                                  .dot(field(channel, known.pose.origin_m, frequency_hz, permittivity)));
  }
  return known;
}

/// Its permittivity is up to 3 % off, and its receivers up to 1 mm along x and y.
inline TestBody body(MapLayout layout, std::uint64_t number, int implants) {
  RandomEngine random = random_stream(7, {number});
  boost::random::uniform_real_distribution<> either_way(-1, 1);
  for (MapChannel& channel : layout.channels) {
    for (const int axis : {0, 1}) channel.position_m[axis] += 1e-3 * either_way(random);
  }
  const Complex permittivity = muscle * (1 + 0.03 * either_way(random));
  TestBody made;
  for (int i = 0; i < implants; ++i) made.scattered.push_back(implant(layout, random, permittivity));
  return made;
}

}  // namespace endorange::uniform_medium
