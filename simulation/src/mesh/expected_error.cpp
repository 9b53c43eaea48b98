// The factors for a point dipole in layers were fitted to the errors marked "fit" in
// tests/validation/random_scenes.csv, as the scale of a Weibull distribution, and raised 2 to 2.7 times.

#include "mesh/expected_error.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"
#include "endorange/support/vectors.hpp"
#include "mesh/extent.hpp"
#include "mesh/mesh_rules.hpp"

namespace endorange {
namespace {

Eigen::Vector3d skin_normal(const Scene& scene, const ImplantPlace& place) {
  const Eigen::Vector3d to_skin_m = as_vector(place.skin_m) - as_vector(place.feed_m);
  if (to_skin_m.isZero(1e-9)) return as_vector(scene.receivers.front().skin.normal);
  return std::copysign(1.0, place.depth_m) * to_skin_m.normalized();
}

/// What the error depends on, besides the cells.
struct ErrorCauses {
  ErrorCauses(const Scene& scene, const Resolution& cells)
      : wavenumber_per_m(2 * pi / cells.shortest_wave_m),
        top_rad_per_s(2 * pi * scene.pulse.band().high_hz),
        timed_band_hz(std::max(scene.pulse.bandwidth_hz, 0.07 * scene.pulse.center_hz)),
        band_share(timed_band_hz / scene.pulse.band().high_hz),
        height_waves(
            std::min(1.5, highest_receiver_m(scene) * scene.pulse.band().high_hz / speed_of_light_m_per_s)),
        oblique(obliqueness(scene, false)) {
    for (const ImplantPlace& place : scene.places) {
      const Eigen::Vector3d normal = skin_normal(scene, place);
      slant = scene.is_flat ? std::sqrt(std::max(0.0, 1 - normal.cwiseAbs2().maxCoeff())) : 0.2;
      upright = std::max(upright, std::pow(normal.dot(as_vector(antenna_direction(scene.implant))), 2));
      const Tissue& around = scene.body->tissues()[scene.body->tissue(place.feed_m)];
      const double around_per_m = refractive_index(around, scene.pulse.band().high_hz).real() *
                                  top_rad_per_s / speed_of_light_m_per_s;
      guided = std::max(guided, 1 - around_per_m / wavenumber_per_m);
      shallowest_m = std::min(shallowest_m, std::abs(place.depth_m));
      deepest_rad = std::max(deepest_rad, std::min(40.0, around_per_m * place.depth_m));
      constexpr double beyond_m = 10 * millimetre;
      const Column layers =
          scene.body->line(place.skin_m, as_vec3(normal), -std::abs(place.depth_m) - beyond_m, beyond_m);
      if (layers.size() > 1) skin_m = std::min(skin_m, layers[0].bottom_m - layers[1].bottom_m);
      for (const Slab& slab : layers)
        to_interface_m = std::min(to_interface_m, std::abs(slab.bottom_m + place.depth_m));
    }
    cancelling = slant * ((1 + oblique) * (1 + upright) - 1);
  }

  [[nodiscard]] double coarseness(double cell_m) const { return std::pow(wavenumber_per_m * cell_m, 2); }
  [[nodiscard]] double share_of_depth(double cell_m) const {
    return cell_m / std::max(shallowest_m, 8 * cell_m);
  }

  double wavenumber_per_m;  ///< In the densest tissue.
  double top_rad_per_s;
  double timed_band_hz;  ///< Weak echoes ripple the phase, and only a wide band averages that out.
  double band_share;
  double height_waves;  ///< Of the highest receiver, which sees the sides of the box.
  double oblique;
  double slant = 0;       ///< The sine of the skin's, in the grid.
  double upright = 0;     ///< The share of the dipole's power that lies across the layers.
  double cancelling = 0;  ///< Beside a slanted skin, and above an upright dipole, waves nearly cancel.
  double guided = 0;      ///< Near 1 for an implant in fat or lung, whose waves run far along the layers.
  double shallowest_m = HUGE_VAL;
  double deepest_rad = 0;
  double to_interface_m = HUGE_VAL;  ///< From the feed.
  double skin_m = HUGE_VAL;          ///< The thickness of the outer layer.
};

/// The PML and the grading, and as much again from the usual cells.
double least_error_units(double coarseness) { return 1 + coarseness / 0.2; }

/// One that grows as this power of the frequency.
void add_lag(double lag_rad, double power, const ErrorCauses& causes, FieldError& error) {
  error.phase_rad += lag_rad;
  error.delay_s += power * lag_rad / causes.top_rad_per_s;
}

FieldError four_point_error(const Scene& scene, const Extent& extent, const Resolution& cells,
                            const ErrorCauses& causes) {
  const double widest_m = std::ranges::max(cells.core_m);
  const double across_m = has_level_layers(scene) ? cells.core_m[2] : widest_m;
  const double coarseness = causes.coarseness(across_m), least = least_error_units(coarseness);
  const double shallow = causes.share_of_depth(across_m), thin_skin = std::min(1.0, across_m / causes.skin_m);
  const auto squared = [](double value) { return value * value; };
  const double ripple_turns = 6e-5 * least + 0.043 * shallow * causes.height_waves +
                              0.00134 * squared(causes.oblique) + 0.0027 * causes.slant * coarseness;
  const double lag_rad = 0.0047 * causes.deepest_rad * causes.cancelling + 0.035 * least * causes.band_share +
                         0.076 * squared(causes.slant);
  FieldError error{.amplitude = 0.0074 * least + shallow * (0.54 * thin_skin + 0.32 * causes.upright) +
                                0.1 * causes.oblique * causes.cancelling,
                   .phase_rad = (0.24 * least + 2.65 * causes.cancelling + 1.4 * squared(causes.guided) +
                                 1.76 * causes.slant + 2.8 * squared(causes.band_share)) *
                                degree,
                   .delay_s = ripple_turns / causes.timed_band_hz + lag_rad / causes.top_rad_per_s};
  if (scene.implant.kind == AntennaKind::point_dipole && causes.slant > 0.01) {
    // Beside a slanted or curved interface, the dipole's field is extrapolated from cells farther in.
    const double touching = std::exp(-squared(causes.to_interface_m / across_m));
    error.amplitude += 0.04 * touching;
    add_lag(0.05 * touching, 1.4, causes, error);
  }

  // That of receivers and monitors in tissue, in the worst direction.
  const double path_rad = 0.004 * causes.wavenumber_per_m * longest_path_m(scene, extent, true) *
                          std::pow(causes.coarseness(widest_m), 2);
  error.amplitude += 0.5 * path_rad;
  add_lag(path_rad, 5, causes, error);
  return error;
}

FieldError yee_error(const Scene& scene, const Resolution& cells, const ErrorCauses& causes) {
  const double coarseness =
      causes.coarseness(std::max({cells.core_m[0] / 1.75, cells.core_m[1] / 1.75, cells.core_m[2]}));
  const double least = least_error_units(coarseness);
  const double across_band = coarseness * causes.band_share;
  const double air_rad = grid_lag_rad(cells.air_m, speed_of_light_m_per_s / scene.pulse.band().high_hz,
                                      highest_receiver_m(scene));
  FieldError error{
      .amplitude = 0.0032 * least + 0.26 * across_band + 0.0235 * causes.guided * causes.height_waves +
                   0.4 * coarseness * causes.oblique,
      .phase_rad =
          (0.06 * least + 21.7 * across_band + 110 * coarseness * causes.share_of_depth(cells.core_m[2])) *
          degree,
      .delay_s =
          (0.2 * coarseness + 3.6 * air_rad) / causes.top_rad_per_s + 5e-5 * least / causes.timed_band_hz};
  error.phase_rad += std::max(0.0, air_rad - mesh::air_lag_rad);
  add_lag(0.5 * coarseness * causes.oblique, 3, causes, error);
  if (!scene.solver.grid_corrected_tissues) {
    error.amplitude *= 3;
    add_lag(grid_lag_rad(cells.core_m[2], cells.shortest_wave_m,
                         std::ranges::max(scene.places, {}, &ImplantPlace::depth_m).depth_m),
            3, causes, error);
  }
  return error;
}

}  // namespace

FieldError expected_error(const Scene& scene, const Extent& extent, const Resolution& cells) {
  const ErrorCauses causes(scene, cells);
  FieldError error =
      cells.four_points ? four_point_error(scene, extent, cells, causes) : yee_error(scene, cells, causes);
  constexpr double safety = 1.15;  // On top of the fit, which is a little too hopeful for new scenes.
  error = {safety * error.amplitude, safety * error.phase_rad, safety * error.delay_s};
  // The PML is near for the long waves of a very wide band, and the end of the run cuts them off.
  const double widened_band = std::max(0.0, scene.pulse.bandwidth_hz / scene.pulse.center_hz - 0.55);
  error.amplitude += 0.03 * widened_band;
  error.phase_rad += 1 * degree * widened_band;
  if (!scene.is_flat) {
    // Waves that run sideways lag. The factors are from refining AustinMan.
    const double sideways = causes.coarseness(cells.core_m[0]) * (cells.four_points ? 0.5 : 1);
    error.amplitude += 0.15 * sideways;
    add_lag(0.3 * sideways, 2.5, causes, error);
  }
  if (!scene.surface.points_m.empty()) {
    // What the surface leaves out, on the way to a far receiver.
    error.amplitude += 0.04 / scene.solver.box_scale;
    add_lag(1 * degree / scene.solver.box_scale, 3, causes, error);
  }
  if (scene.implant.kind != AntennaKind::point_dipole) {
    // The field is singular at a rim, so this falls only in proportion to the cell.
    const double roughness =
        std::ranges::max(cells.feed_m) / largest_cell_m(scene.implant) * (is_slanted(scene.implant) ? 3 : 1);
    error.amplitude += 0.1 * roughness;
    add_lag(6 * degree * roughness, 1, causes, error);
  }
  return error;
}

}  // namespace endorange
