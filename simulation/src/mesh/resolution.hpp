#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "endorange/simulation/scene.hpp"
#include "endorange/support/errors.hpp"
#include "mesh/extent.hpp"

namespace endorange {

/// Complex: its real part slows the wave and its imaginary part, which is negative, damps it.
[[nodiscard]] std::complex<double> refractive_index(const Tissue& tissue, double frequency_hz);

/// From 0 for receivers above the implant to 1 for ones on the skin and to the side. Those get several waves,
/// some of them sideways, which partly cancel and so magnify each other's errors.
[[nodiscard]] double obliqueness(const Scene& scene, bool is_slanted);

/// Through tissue, from the implant to a receiver or a monitor. The way out of the body may be left out.
[[nodiscard]] double longest_path_m(const Scene& scene, const Extent& extent, bool without_depth);

/// Above the skin; 0 if all are in the body.
[[nodiscard]] double highest_receiver_m(const Scene& scene);

/// Whether the body is flat layers that lie across the grid's z axis.
[[nodiscard]] bool has_level_layers(const Scene& scene);

/// How far a wave along an axis of an uncorrected grid falls behind.
[[nodiscard]] double grid_lag_rad(double cell_m, double wavelength_m, double path_m);

/// The size of the cells in each part of the grid, and how well they resolve the pulse.
struct Resolution {
  Vec3 feed_m{};      ///< Around the antenna.
  Vec3 core_m{};      ///< On the signal's way to the receivers.
  Vec3 outer_m{};     ///< In the rest of the body.
  double air_m = 0;   ///< Along z, above the body.
  double growth = 0;  ///< As in AxisPlan.
  std::string densest_tissue{};
  double shortest_wave_m = 0;  ///< In it, at the top of the band.
  double cells_per_wavelength = 0;
  bool coarse = false;
  bool four_points = false;  ///< In each difference, in place of Yee's two.
  Vec3 receiving_m{};        ///< Around the receiving antennas.
  double distant_m = 0;      ///< Sideways and far from the core; 0 if those cells are like the outer ones.
  int pml_cells = 0;
  double pocket_m = 0;  ///< So far around a point dipole, the cells are those of the feed.
};

/// Takes the case's cells, or chooses them. Adds to `faults` if they cannot carry the pulse or the antenna.
[[nodiscard]] Resolution choose_resolution(const Scene& scene, const Extent& extent,
                                           std::vector<Fault>& faults);

}  // namespace endorange
