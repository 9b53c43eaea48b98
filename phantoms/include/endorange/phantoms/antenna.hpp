#pragma once

namespace endorange {

enum class AntennaKind { elliptic_disc, point_dipole };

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
};

}  // namespace endorange
