#include "engines/fingerprint.hpp"

#include <cmath>
#include <span>

#include "mesh/custom_antennas.hpp"

namespace endorange {
namespace {

/// Raise this with any change to the program that alters fields, so that stored runs are not reused.
constexpr int field_model_revision = 2;

/// In nanometres, so that the last bit of a computed length does not matter.
void add_lengths(Digest& digest, std::span<const double> lengths_m) {
  digest.add(lengths_m.size());
  for (const double length_m : lengths_m) digest.add(std::llround(length_m * 1e9));
}

}  // namespace

Digest sweep_digest(const FieldSettings& settings, const Body& body, const Box& box, const Grid& grid) {
  Digest digest;
  digest.add(field_model_revision).add(body.digest());
  add_lengths(digest, box.low_m);
  add_lengths(digest, box.high_m);
  for (const GridAxis& axis : grid.axes) add_lengths(digest, axis.nodes_m);

  digest.add(static_cast<int>(settings.antenna.kind));
  for (const Vec3& direction : antenna_axes(settings.antenna)) add_lengths(digest, direction);
  if (settings.antenna.kind == AntennaKind::elliptic_disc) {
    const EllipticDiscDipole& disc = settings.antenna.disc;
    add_lengths(digest, std::array{disc.disc_length_m, disc.disc_width_m, disc.gap_m, disc.insulation_m});
    digest.add(disc.insulation_permittivity).add(disc.resistance_ohm);
  }
  if (settings.antenna.kind == AntennaKind::custom) add_custom_antenna(digest, settings.antenna);
  if (settings.receiving_antenna) add_custom_antenna(digest, settings.receiving_antenna->antenna);
  digest.add(settings.pulse.center_hz).add(settings.pulse.bandwidth_hz);
  add_lengths(digest, settings.receivers.heights_m);
  for (const auto& offset_m : settings.receivers.offsets_m) add_lengths(digest, offset_m);
  return digest.add(settings.solver.grid_corrected_tissues).add(settings.solver.decay_db);
}

}  // namespace endorange
