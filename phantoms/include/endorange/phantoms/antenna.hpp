#pragma once

#include <array>

#include "endorange/phantoms/antenna_parts.hpp"
#include "endorange/support/geometry.hpp"

namespace endorange {

enum class AntennaKind { elliptic_disc, point_dipole, custom };

/// Two flat metal ellipses in the plane of the feed, in line along x, with a port across the gap.
struct EllipticDiscDipole {
  double disc_length_m = 11e-3;  ///< Of each disc, along the dipole.
  double disc_width_m = 6e-3;
  double gap_m = 1e-3;
  double insulation_m = 0.5e-3;          ///< Thickness of the coat around discs and gap; 0 leaves them bare.
  double insulation_permittivity = 4.4;  ///< Glass epoxy.
  double resistance_ohm = 50;
};

struct Antenna {
  AntennaKind kind = AntennaKind::elliptic_disc;
  EllipticDiscDipole disc;
  // From lying along x with its discs facing +z, it is rolled, then tilted, then turned.
  double tilt_rad = 0;     ///< From +x towards +z.
  double azimuth_rad = 0;  ///< From +x towards +y.
  double roll_rad = 0;     ///< From +y towards +z.
  CustomAntenna custom{};
};

/// A second antenna with a port of its own, above the skin. Beside receivers by points, one at each of them.
struct ReceivingAntenna {
  Antenna antenna{.kind = AntennaKind::custom, .disc = {}};
  std::array<double, 2> offset_m{};  ///< x and y of its feed.
  double height_m = 10e-3;           ///< Of its feed, above the skin there.
  bool both_ways = false;            ///< S21 is simulated too, and not taken from S12.
};

/// Unit vectors: along the dipole, across the discs, and normal to them. Right angles give exact zeros.
[[nodiscard]] std::array<Vec3, 3> antenna_axes(const Antenna& antenna);

/// The same antenna, posed so that antenna_axes() gives `axes`.
[[nodiscard]] Antenna with_axes(Antenna antenna, const std::array<Vec3, 3>& axes);

/// The same antenna with its axis along `direction`, and with the roll that it had.
[[nodiscard]] Antenna pointed(Antenna antenna, const Vec3& direction);

/// Along the dipole, or through the port of a custom antenna.
[[nodiscard]] Vec3 antenna_direction(const Antenna& antenna);

}  // namespace endorange
