#include "antenna/point_source.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "endorange/phantoms/point_dipole.hpp"
#include "endorange/solver/interpolation.hpp"
#include "sampling/column_fill.hpp"

namespace endorange {
namespace {

/// The pulse, with its carrier scaled and turned by `factor`.
Waveform moment_a_m(const Pulse& pulse, std::complex<double> factor) {
  return [pulse, factor](double time_s) {
    const double from_centre_s = time_s - pulse.delay_s();
    return point_dipole_moment_a_m * std::abs(factor) * pulse.envelope(from_centre_s) *
           std::sin(2 * pi * pulse.center_hz * from_centre_s + std::arg(factor));
  };
}

/// The permittivity of an upright edge over that at the dipole.
std::complex<double> permittivity_ratio(const Body& body, const Vec3& feed_m, const GridAxis& z, int cell,
                                        double frequency_hz) {
  const Column column = body.column(feed_m[0], feed_m[1]);
  const auto permittivity = [&](std::uint32_t tissue) {
    return relative_permittivity(body.tissues()[tissue], frequency_hz);
  };
  MixtureParts parts;
  add_thicknesses(column, z.nodes_m[cell], z.nodes_m[cell + 1], parts);
  std::complex<double> in_series_m;
  for (const Mixtures::Part& part : parts) in_series_m += part.amount / permittivity(part.material);
  return z.width_m(cell) / in_series_m / permittivity(tissue_at(column, feed_m[2]));
}

}  // namespace

std::vector<PointDipole> point_source(const Body& body, const Vec3& feed_m, const Vec3& direction,
                                      const Pulse& pulse, const Grid& grid, bool grid_corrected) {
  if (grid.has_four_point_differences())
    return {{feed_m, direction, moment_a_m(pulse, 1), surroundings_of(body, grid, feed_m, pulse)}};
  const GridAxis& z = grid.axes[2];
  // A point on the grid radiates (kΔ)² / 12 too strongly along z. Numerov's weights cancel that.
  const double spread = grid_corrected ? 1.0 / 12 : 0;
  const double cell_m = z.dual_width_m(z.nearest_node(feed_m[2]));
  std::vector<PointDipole> dipoles;
  std::map<int, double> upright_shares;
  for (const int side : {0, -1, 1}) {
    const double share = side == 0 ? 1 - 2 * spread : spread, z_m = side * cell_m + feed_m[2];
    dipoles.push_back(
        {{feed_m[0], feed_m[1], z_m}, {share * direction[0], share * direction[1], 0}, moment_a_m(pulse, 1)});
    for (const auto& [cell, weight] : lagrange_weights(z, true, z_m)) upright_shares[cell] += share * weight;
  }
  if (direction[2] == 0) return dipoles;
  // Ez jumps at an interface and Dz does not, so it is Dz that the upright part is spread by.
  for (const auto& [cell, share] : upright_shares) {
    dipoles.push_back({{feed_m[0], feed_m[1], z.centre_m(cell)},
                       {0, 0, share * direction[2]},
                       moment_a_m(pulse, permittivity_ratio(body, feed_m, z, cell, pulse.center_hz))});
  }
  return dipoles;
}

}  // namespace endorange
