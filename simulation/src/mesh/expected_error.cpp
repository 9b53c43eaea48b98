#include "mesh/expected_error.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"
#include "mesh/extent.hpp"

namespace endorange {
namespace {

FieldError four_point_error(const Scene& scene, const Extent& extent, const Resolution& cells) {
  const double wavenumber_per_m = 2 * pi / cells.shortest_wave_m;
  const bool is_level = has_level_layers(scene);
  const auto lag_rad = [&](double cell_m, bool without_depth) {
    return 0.005 * wavenumber_per_m * longest_path_m(scene, extent, without_depth) *
           std::pow(wavenumber_per_m * cell_m, 4);
  };
  const double widest_m = std::ranges::max(cells.core_m), across_m = is_level ? cells.core_m[2] : widest_m;
  const double path_rad = std::max(lag_rad(widest_m, true), lag_rad(across_m, false));
  // A shaped body has more interfaces on the way than the layers to which the factors were fitted.
  const double coarseness = std::pow(wavenumber_per_m * across_m, 2) * (scene.is_flat ? 1 : 1.5);
  const double oblique = obliqueness(scene, false);
  double nearest_m = HUGE_VAL;
  for (const Receiver& receiver : scene.receivers)
    nearest_m = std::min(nearest_m, std::abs(receiver.height_m));

  // The PML and the grading, the path, a probe's fit beside the skin, and then the interfaces.
  FieldError error{.amplitude = 0.004 + 0.5 * path_rad + 0.01 * across_m / (across_m + nearest_m),
                   .phase_rad = 0.25 * degree + path_rad};
  error.amplitude += is_level ? 0.03 * coarseness * (1 + oblique) : 0.01 + 0.07 * coarseness * (1 + oblique);
  error.phase_rad += coarseness * (is_level ? 0.02 * (1 + oblique) : 0.07 + 0.27 * oblique);
  error.delay_s = 0.5 * picosecond;
  return error;
}

FieldError yee_error(const Scene& scene, const Resolution& cells) {
  const double wavenumber_per_m = 2 * pi / cells.shortest_wave_m;
  const double cell_m = std::max({cells.core_m[0] / 1.75, cells.core_m[1] / 1.75, cells.core_m[2]});
  const double coarseness = std::pow(wavenumber_per_m * cell_m, 2);
  const double magnified = (scene.is_flat ? 1 : 7) + 4 * obliqueness(scene, false);

  // The first terms are the PML's and the grading's.
  FieldError error{.amplitude = 0.01 + 0.1 * coarseness * magnified,
                   .phase_rad = 0.3 * degree + 0.125 * coarseness * magnified};
  error.phase_rad += grid_lag_rad(cells.air_m, speed_of_light_m_per_s / scene.pulse.band().high_hz,
                                  highest_receiver_m(scene));
  if (!scene.solver.grid_corrected_tissues) {
    error.amplitude *= 3;
    error.phase_rad += grid_lag_rad(cells.core_m[2], cells.shortest_wave_m,
                                    std::ranges::max(scene.places, {}, &ImplantPlace::depth_m).depth_m);
  }
  return error;
}

}  // namespace

FieldError expected_error(const Scene& scene, const Extent& extent, const Resolution& cells) {
  const double top_rad_per_s = 2 * pi * scene.pulse.band().high_hz;
  FieldError error = cells.four_points ? four_point_error(scene, extent, cells) : yee_error(scene, cells);
  // A lag that grows as the cube of the frequency.
  error.delay_s += 3 * error.phase_rad / top_rad_per_s;
  // What a dipole beside an interface, or a receiver near its null, adds whatever the wavelength.
  error.amplitude = std::max(error.amplitude, 0.035 / scene.solver.fineness);
  error.phase_rad = std::max(error.phase_rad, 1.3 * degree / scene.solver.fineness);
  error.delay_s += 2.2 * picosecond / scene.solver.fineness;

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
