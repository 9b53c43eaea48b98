#include "fields/resolution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"

namespace endorange {
namespace {

constexpr double least_cells_per_wavelength = 7;
constexpr double default_cells_per_wavelength = 15;
/// Long waves still need the skin and the near field resolved.
constexpr double largest_default_cell_m = 1 * millimetre;

/// The largest of 1, 0.8, 0.5, 0.4, 0.25, 0.2, 0.125, 0.1 ... mm, and their multiples of ten, within
/// `limit_m`. Most of these divide voxels and depths evenly.
double round_cell_m(double limit_m) {
  const double limit_mm = limit_m / millimetre * (1 + 1e-9);
  const double decade_mm = std::pow(10, std::floor(std::log10(limit_mm)));
  for (const double step : {8.0, 5.0, 4.0, 2.5, 2.0, 1.25}) {
    if (step * decade_mm <= limit_mm) return step * decade_mm * millimetre;
  }
  return decade_mm * millimetre;
}

/// Close to the feed, the field changes over the distance from it rather than over a wavelength.
double near_field_cell_m(const FieldSettings& settings) {
  constexpr double cells_to_receiver = 10, finest_m = 0.2 * millimetre;
  const double nearest_m =
      std::ranges::min(settings.depths_m) + std::ranges::min(settings.receivers.heights_m);
  return std::max(finest_m, nearest_m / cells_to_receiver);
}

}  // namespace

std::complex<double> refractive_index(const Tissue& tissue, double frequency_hz) {
  return std::sqrt(relative_permittivity(tissue, frequency_hz));
}

Resolution choose_resolution(const FieldSettings& settings, std::span<const Tissue> tissues,
                             std::vector<Fault>& faults) {
  const double top_hz = settings.pulse.band().high_hz;
  const auto wavelength_m = [top_hz](const Tissue& tissue) {
    return speed_of_light_m_per_s / (top_hz * refractive_index(tissue, top_hz).real());
  };
  const Tissue& densest = *std::ranges::min_element(tissues, {}, wavelength_m);
  const double shortest_m = wavelength_m(densest);
  const double default_m =
      round_cell_m(std::min({shortest_m / default_cells_per_wavelength, largest_default_cell_m,
                             largest_cell_m(settings.antenna), near_field_cell_m(settings)}));

  Resolution resolution{settings.solver.cell_m.value_or(Vec3{default_m, default_m, default_m}), densest.name};
  resolution.cells_per_wavelength = shortest_m / std::ranges::max(resolution.cell_m);
  resolution.coarse = resolution.cells_per_wavelength < least_cells_per_wavelength;
  if (resolution.coarse && !settings.solver.allow_coarse_cells) {
    faults.push_back(
        {"solver.cell_mm",
         fmt::format(
             "the cells are too coarse for the pulse: {} gets {:.1f} cells per wavelength at {:g} GHz, "
             "and needs {:g}",
             densest.name, resolution.cells_per_wavelength, top_hz / gigahertz, least_cells_per_wavelength),
         fmt::format("use {:g} or less ({:g} for full accuracy), or set solver.allow_coarse_cells = true",
                     round_cell_m(shortest_m / least_cells_per_wavelength) / millimetre,
                     default_m / millimetre)});
  }
  std::ranges::move(antenna_grid_faults(settings.antenna, resolution.cell_m), std::back_inserter(faults));
  return resolution;
}

}  // namespace endorange
