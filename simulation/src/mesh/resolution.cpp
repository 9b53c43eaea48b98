#include "mesh/resolution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/flat_layers.hpp"
#include "endorange/phantoms/implant.hpp"
#include "endorange/support/vectors.hpp"
#include "mesh/mesh_rules.hpp"
#include "mesh/pocket.hpp"

namespace endorange {
namespace {

/// A cell of about `cell_m` that goes evenly into 2 mm, and so into most depths, gaps and coats.
double even_cell_m(double cell_m) {
  constexpr double span_m = 2 * millimetre, spare_cells = 0.3;
  return cell_m > span_m ? cell_m : span_m / std::ceil(span_m / cell_m - spare_cells);
}

/// Close to the feed, the field changes over the distance from it rather than over a wavelength.
double near_field_cell_m(const Scene& scene) {
  constexpr double cells_to_receiver = 10, finest_m = 0.2 * millimetre;
  double nearest_m = HUGE_VAL;
  for (const ImplantPlace& place : scene.places) {
    for (const Receiver& receiver : scene.receivers) {
      const auto apart_m = [&](int axis) { return receiver.position_m[axis] - place.feed_m[axis]; };
      nearest_m = std::min(nearest_m, scene.is_upright ? place.depth_m + receiver.height_m
                                                       : std::hypot(apart_m(0), apart_m(1), apart_m(2)));
    }
  }
  return std::max(finest_m, nearest_m / cells_to_receiver);
}

double air_wave_m(const Scene& scene) { return speed_of_light_m_per_s / scene.pulse.band().high_hz; }

/// Half of what would just keep its shape, and fine enough for the waves in its dielectrics.
double antenna_cell_m(const Scene& scene, const Antenna& antenna) {
  double cell_m = even_cell_m(largest_cell_m(antenna) / 2);
  if (antenna.kind != AntennaKind::custom) return cell_m;
  for (const AntennaPart& part : antenna.custom.parts)
    cell_m = std::min(cell_m, air_wave_m(scene) /
                                  std::max(40.0, mesh::cells_per_wavelength * std::sqrt(part.permittivity)));
  return cell_m;
}

/// The case's own cells in the core. Those beyond are a multiple, so that the error still falls as its
/// square.
void take_given_cells(const Scene& scene, Resolution& cells) {
  const auto outer_m = [wave_m = air_wave_m(scene)](double core_m) {
    return std::max(core_m, std::clamp(3 * core_m, wave_m / 60, wave_m / 20));
  };
  const Vec3 cell_m = scene.solver.cell_m.value_or(Vec3{});
  cells.feed_m = cells.core_m = cell_m;
  cells.outer_m = {outer_m(cell_m[0]), outer_m(cell_m[1]), cell_m[2]};
  cells.air_m = outer_m(cell_m[2]);
  cells.growth = 0.14;
}

double aside_m(const Scene& scene, const Receiver& receiver) {
  const Eigen::Vector3d apart_m =
      as_vector(receiver.skin.position_m) - as_vector(scene.places.front().skin_m);
  return scene.is_upright ? std::hypot(apart_m[0], apart_m[1]) : apart_m.norm();
}

double farthest_aside_m(const Scene& scene) {
  double farthest_m = 0;
  for (const Receiver& receiver : scene.receivers)
    farthest_m = std::max(farthest_m, aside_m(scene, receiver));
  return farthest_m;
}

/// Yee's scheme, corrected along z, is the quicker where all that matters travels that way.
bool needs_four_points(const Scene& scene) {
  if (!scene.solver.grid_corrected_tissues) return false;
  if (!scene.is_upright || !scene.monitors.empty() || scene.exposure.is_wanted()) return true;
  if (scene.solver.cell_m) return false;
  if (scene.implant.kind == AntennaKind::point_dipole) return !scene.is_flat || farthest_aside_m(scene) > 0;
  // An antenna's own fine cells set the time step and the larger error.
  return farthest_aside_m(scene) > mesh::farthest_yee_offset_m;
}

void choose_yee_cells(const Scene& scene, Resolution& cells) {
  const double limit_m = std::min(near_field_cell_m(scene), mesh::largest_core_cell_m);
  const double oblique = obliqueness(scene, false);
  double z_m = cells.shortest_wave_m / mesh::cells_per_wavelength / (1 + 0.55 * oblique);
  if (scene.surface.is_only_result && scene.implant.kind == AntennaKind::point_dipole)
    z_m *= mesh::coarser_for_far_receivers;
  // The fit that makes waves along z exact makes slanted ones fast, and wider cells slow those down again.
  // Receivers to the side, and an inhomogeneous body, get more of their signal by sideways paths.
  const double side_m = std::min({scene.is_upright ? (1.75 - 0.1 * oblique) * z_m : z_m,
                                  scene.is_flat ? limit_m : cells.shortest_wave_m / 11, limit_m});
  cells.feed_m = cells.core_m = {side_m, side_m, std::min(z_m, limit_m)};
  if (scene.implant.kind != AntennaKind::point_dipole) {
    cells.core_m[2] = even_cell_m(cells.core_m[2]);
    cells.feed_m.fill(std::min(cells.core_m[2], antenna_cell_m(scene, scene.implant)));
  }
  // What matters out there runs in fat or air, or crosses wet tissue along z.
  const double wave_m = air_wave_m(scene), outer_m = wave_m / 28;
  cells.outer_m = {outer_m, outer_m, cells.shortest_wave_m / 7};
  if (!scene.is_upright) cells.outer_m.fill(cells.outer_m[2]);
  const double air_path_m = std::clamp(highest_receiver_m(scene), millimetre, mesh::longest_lagging_path_m);
  cells.air_m = std::min(wave_m / 25, std::sqrt(mesh::air_lag_rad / grid_lag_rad(1, wave_m, air_path_m)));
  // Where the cells are far below the wavelength, they grow for long, and through near fields.
  cells.growth = z_m > limit_m ? 0.12 : 0.2;
}

/// Saves the cells that add nothing while waves that run sideways set the error.
void thin_out_shaped_body(const Scene& scene, Resolution& cells) {
  const double allowed_m =
      scene.solver.fineness * cells.shortest_wave_m / (mesh::least_cells_per_wavelength + 1);
  const double higher_m =
      std::min({mesh::higher_in_shaped_body * cells.core_m[2], cells.core_m[0], allowed_m});
  cells.core_m[2] = std::max(cells.core_m[2], higher_m);
  cells.outer_m[2] *= mesh::outer_higher_in_shaped_body;
  cells.distant_m = air_wave_m(scene) / mesh::distant_cells_per_wavelength;
  // A receiving antenna's near field reaches the PML.
  if (scene.antennas.empty() && scene.solver.fineness <= 1) cells.pml_cells = mesh::thin_pml_cells;
}

bool reaches_air(const Scene& scene) {
  return scene.places.front().depth_m <= 0 ||
         std::ranges::any_of(scene.receivers, [](const Receiver& each) { return each.height_m >= 0; });
}

void choose_four_point_cells(const Scene& scene, const Extent& extent, Resolution& cells) {
  const double limit_m = std::min(near_field_cell_m(scene), mesh::largest_core_cell_m);
  const double wave_m = cells.shortest_wave_m, for_waves_m = wave_m / mesh::four_point_cells_per_wavelength;
  const double plain_m = std::min(for_waves_m, limit_m);
  const bool is_level = has_level_layers(scene);
  cells.outer_m.fill(std::min(wave_m / mesh::outer_cells_per_wavelength, air_wave_m(scene) / 28));
  const double oblique = obliqueness(scene, !is_level);
  const double for_path =
      std::pow(longest_path_m(scene, extent, is_level) / (mesh::usual_path_waves * wave_m), 0.25);
  double refined_m = std::min(plain_m, for_waves_m / std::clamp(for_path, 1.0, mesh::finest_for_long_paths));
  if (!is_level) refined_m = std::min(refined_m, plain_m / std::lerp(1.0, mesh::finer_near_skin, oblique));
  const double core_m3 = (as_vector(extent.core.high_m) - as_vector(extent.core.low_m)).prod();
  cells.core_m.fill(std::clamp(std::cbrt(core_m3 / mesh::most_refined_cells), refined_m, plain_m));
  if (scene.plane_wave && scene.exposure.is_wanted()) {
    const double size_m =
        std::cbrt((as_vector(scene.whole_body->high_m) - as_vector(scene.whole_body->low_m)).prod());
    cells.core_m.fill(std::min(cells.core_m[2], size_m / mesh::cells_across_lit_body));
  }
  if (is_level && (reaches_air(scene) || !scene.monitors.empty())) {
    cells.core_m[2] =
        std::min(cells.core_m[2], for_waves_m / std::lerp(mesh::finer_across_layers, 1.8, oblique));
    cells.outer_m[2] = wave_m / mesh::outer_cells_across_layers;
  }
  cells.feed_m = cells.core_m;
  if (scene.implant.kind != AntennaKind::point_dipole) {
    // Around metal the differences are Yee's, and so are the cells.
    cells.feed_m.fill(std::min(even_cell_m(std::min(wave_m / mesh::cells_per_wavelength, limit_m)),
                               antenna_cell_m(scene, scene.implant)));
  }
  cells.air_m = air_wave_m(scene) / mesh::air_cells_per_wavelength;
  cells.growth = for_waves_m > limit_m ? 0.12 : 0.15;
}

/// A narrow band does not average out the ripple that weak echoes put on the phase, so they shift its delay.
/// They come from interfaces and from where the cells grow. Metal and anatomy err by more than that.
void refine_for_narrow_band(const Scene& scene, Resolution& cells) {
  constexpr double finer = mesh::finer_for_narrow_band;
  if (scene.pulse.bandwidth_hz >= mesh::narrow_band_hz || !has_level_layers(scene) ||
      scene.implant.kind != AntennaKind::point_dipole)
    return;
  cells.feed_m[2] = cells.core_m[2] /= finer;
  for (const int axis : {0, 1})
    cells.outer_m[axis] = std::max(cells.core_m[axis], cells.outer_m[axis] / finer);
}

void apply_fineness_and_grading(const SolverSettings& solver, Resolution& cells) {
  for (int axis = 0; axis < 3; ++axis) {
    cells.feed_m[axis] /= solver.fineness;
    cells.core_m[axis] = solver.graded ? cells.core_m[axis] / solver.fineness : cells.feed_m[axis];
    cells.outer_m[axis] = solver.graded ? cells.outer_m[axis] / solver.fineness : cells.feed_m[axis];
  }
  cells.air_m = solver.graded ? cells.air_m / solver.fineness : cells.feed_m[2];
  cells.distant_m /= solver.fineness;
  cells.growth /= solver.fineness;
}

}  // namespace

std::complex<double> refractive_index(const Tissue& tissue, double frequency_hz) {
  return std::sqrt(relative_permittivity(tissue, frequency_hz));
}

bool has_level_layers(const Scene& scene) {
  constexpr double apart_m = 10 * millimetre;
  if (!scene.is_flat) return false;
  const Column column = scene.body->column(0, 0);
  return are_alike(column, scene.body->column(apart_m, 0)) &&
         are_alike(column, scene.body->column(0, apart_m));
}

double obliqueness(const Scene& scene, bool is_slanted) {
  // A slanted skin sends some of every wave sideways.
  const double aside = std::clamp(farthest_aside_m(scene) / (25 * millimetre), is_slanted ? 0.5 : 0, 1.0);
  double lowest_m = scene.places.front().depth_m <= 0 ? -scene.places.front().depth_m : HUGE_VAL;
  for (const Receiver& receiver : scene.receivers) {
    if (receiver.height_m >= 0) lowest_m = std::min(lowest_m, receiver.height_m);
  }
  return aside / (1 + lowest_m / (10 * millimetre));
}

double longest_path_m(const Scene& scene, const Extent& extent, bool without_depth) {
  double longest_m = 0;
  for (const ImplantPlace& place : scene.places) {
    const Eigen::Vector3d feed_m = as_vector(place.feed_m);
    for (const Receiver& receiver : scene.receivers) {
      if (receiver.height_m < 0 && place.depth_m > 0) {
        longest_m = std::max(longest_m, (as_vector(receiver.position_m) - feed_m).norm());
      } else if (!without_depth) {
        longest_m = std::max({longest_m, place.depth_m, -receiver.height_m});
      }
    }
    if (scene.monitors.empty()) continue;
    const Eigen::Vector3d corner_m =
        (as_vector(extent.core.high_m) - feed_m).cwiseMax(feed_m - as_vector(extent.core.low_m));
    longest_m = std::max(longest_m, corner_m.norm());
  }
  return longest_m;
}

double highest_receiver_m(const Scene& scene) {
  double highest_m = 0;
  for (const Receiver& receiver : scene.receivers) highest_m = std::max(highest_m, receiver.height_m);
  return highest_m;
}

double grid_lag_rad(double cell_m, double wavelength_m, double path_m) {
  return std::pow(2 * pi / wavelength_m, 3) * cell_m * cell_m * path_m / 24;
}

Resolution choose_resolution(const Scene& scene, const Extent& extent, std::vector<Fault>& faults) {
  const double top_hz = scene.pulse.band().high_hz;
  const auto wavelength_m = [top_hz](const Tissue& tissue) {
    return speed_of_light_m_per_s / (top_hz * refractive_index(tissue, top_hz).real());
  };
  const Tissue& densest = *std::ranges::min_element(scene.body->tissues(), {}, wavelength_m);
  const double shortest_m = wavelength_m(densest);

  Resolution cells{.densest_tissue = densest.name,
                   .shortest_wave_m = shortest_m,
                   .four_points = needs_four_points(scene),
                   .pml_cells = mesh::pml_cells};
  if (scene.solver.cell_m) {
    take_given_cells(scene, cells);
  } else if (cells.four_points) {
    choose_four_point_cells(scene, extent, cells);
  } else {
    choose_yee_cells(scene, cells);
    if (!scene.is_flat && scene.solver.grid_corrected_tissues && scene.solver.graded)
      thin_out_shaped_body(scene, cells);
  }
  if (!scene.solver.cell_m) refine_for_narrow_band(scene, cells);
  if (const Pocket pocket(scene); !scene.solver.cell_m && pocket.cell_m() < cells.feed_m[2]) {
    cells.feed_m.fill(pocket.cell_m());
    cells.pocket_m = pocket.radius_m();
  }
  apply_fineness_and_grading(scene.solver, cells);
  if (scene.surface.is_only_result && !cells.four_points) cells.pml_cells = mesh::thin_pml_cells;
  // Yee's chosen cells are coarser sideways only as far as the signal's direction allows.
  cells.cells_per_wavelength =
      shortest_m /
      (scene.solver.cell_m || cells.four_points ? std::ranges::max(cells.core_m) : cells.core_m[2]);
  const double least_cells =
      cells.four_points ? mesh::least_four_point_cells_per_wavelength : mesh::least_cells_per_wavelength;
  cells.coarse = cells.cells_per_wavelength < least_cells;
  if (cells.coarse && !scene.solver.allow_coarse_cells) {
    const std::string better =
        scene.solver.cell_m
            ? fmt::format("use {:.3g} or less, or leave it out",
                          0.995 * shortest_m / least_cells * scene.solver.fineness / millimetre)
            : "use 0.5 or more";
    faults.push_back(
        {scene.solver.cell_m ? "solver.cell_mm" : "solver.fineness",
         fmt::format(
             "the cells are too coarse for the pulse: {} gets {:.1f} cells per wavelength at {:g} GHz, "
             "and needs {:g}",
             densest.name, cells.cells_per_wavelength, top_hz / gigahertz, least_cells),
         better + ", or set solver.allow_coarse_cells = true"});
  }
  std::ranges::move(antenna_grid_faults(scene.implant, cells.feed_m), std::back_inserter(faults));
  if (!scene.antennas.empty()) {
    const Antenna& receiving = scene.antennas.front().antenna;
    double chosen_m = antenna_cell_m(scene, receiving);
    if (std::ranges::any_of(scene.receivers, [](const Receiver& each) { return each.height_m < 0; }))
      chosen_m = std::min({chosen_m, cells.core_m[2] * scene.solver.fineness,
                           even_cell_m(shortest_m / mesh::cells_per_wavelength)});
    for (int axis = 0; axis < 3; ++axis) {
      // A size that the case gives is for tissue, so it gives way to this antenna's details.
      const double given_m = scene.solver.cell_m.value_or(Vec3{chosen_m, chosen_m, chosen_m})[axis];
      cells.receiving_m[axis] = std::min(given_m / scene.solver.fineness, largest_cell_m(receiving));
    }
  }
  return cells;
}

}  // namespace endorange
