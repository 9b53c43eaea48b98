#include "mesh/expected_error.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"
#include "mesh/extent.hpp"

namespace endorange {

FieldError expected_error(const Scene& scene, const Resolution& cells) {
  const double top_rad_per_s = 2 * pi * scene.pulse.band().high_hz;
  const double wavenumber_per_m = 2 * pi / cells.shortest_wave_m;
  const double cell_m = std::max({cells.core_m[0] / 1.75, cells.core_m[1] / 1.75, cells.core_m[2]});
  const double coarseness = std::pow(wavenumber_per_m * cell_m, 2);
  const double magnified = (scene.is_flat ? 1 : 2) + 4 * obliqueness(scene);

  // The first terms are the PML's and the grading's.
  FieldError error{.amplitude = 0.01 + 0.1 * coarseness * magnified,
                   .phase_rad = 0.3 * degree + 0.125 * coarseness * magnified};
  error.phase_rad +=
      grid_lag_rad(cells.air_m, 2 * pi * speed_of_light_m_per_s / top_rad_per_s, highest_receiver_m(scene));
  if (!scene.solver.grid_corrected_tissues) {
    error.amplitude *= 3;
    error.phase_rad += grid_lag_rad(cells.core_m[2], cells.shortest_wave_m,
                                    std::ranges::max(scene.places, {}, &ImplantPlace::depth_m).depth_m);
  }
  // A lag that grows as the cube of the frequency.
  error.delay_s = 3 * error.phase_rad / top_rad_per_s;

  if (scene.implant.kind != AntennaKind::point_dipole) {
    // The field is singular at a rim, so this falls only in proportion to the cell.
    const double roughness =
        std::ranges::max(cells.feed_m) / largest_cell_m(scene.implant) * (is_slanted(scene.implant) ? 3 : 1);
    error.amplitude += 0.1 * roughness;
    error.phase_rad += 6 * degree * roughness;
    error.delay_s += 6 * degree * roughness / top_rad_per_s;
  }
  return error;
}

}  // namespace endorange
