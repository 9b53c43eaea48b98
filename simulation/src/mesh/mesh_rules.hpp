#pragma once

// The figures by which a scene gets its box and its cells. Changing one changes the fields.

#include "endorange/support/constants.hpp"

namespace endorange::mesh {

// ---- How much is simulated

inline constexpr int pml_cells = 8;  ///< Their echo is below -68 dB.
/// Around an inhomogeneous body, whose grid errs by far more than the echo of these, and whose sides are far
/// away.
inline constexpr int thin_pml_cells = 6;
/// Flat layers send nothing back from the side.
inline constexpr double flat_margin_m = 20 * millimetre;
/// Where they are slanted in the grid, the PML is no exact match for them, and high receivers see that.
inline constexpr double slanted_margin_per_height = 0.9;
/// Fat guides waves sideways, and a real body sends some back. The higher a receiver is, the more skin it
/// sees.
inline constexpr double shaped_margin_m = 55 * millimetre, margin_per_height = 0.4,
                        widest_shaped_margin_m = 100 * millimetre;
/// The PML absorbs near fields poorly, and those of long waves reach far. In wavelengths in air:
inline constexpr double side_margin_waves = 1.0 / 5, headroom_waves = 1.0 / 15, core_margin_waves = 1.0 / 11;
/// The PML reflects what grazes it. So it stays away from a long path through the air by this share of its
/// length.
inline constexpr double margin_per_path = 0.25;
/// An echo from deeper than this loss, there and back, changes the signal by under 1 %.
inline constexpr double negligible_echo_db = 36;
/// The body is kept to so far below the antenna unless its loss is greater. Beyond, only as far as an
/// interface in an inhomogeneous body or in flat layers sends back an echo that counts.
inline constexpr double kept_below_m = 60 * millimetre, farthest_shaped_echo_m = 120 * millimetre,
                        farthest_flat_echo_m = 500 * millimetre;
inline constexpr double least_clearance_m = 6 * millimetre;  ///< From any antenna or receiver to the PML.
inline constexpr double ten_gram_cube_m =
    22 * millimetre;  ///< SAR is averaged over so much around the antenna.

// ---- How large the cells are

/// In the densest tissue at the top of the band. Below the least, waves no longer propagate as they should.
inline constexpr double cells_per_wavelength = 16.5, least_cells_per_wavelength = 7;
/// With four-point differences: on the signal's way, in the rest of the body, and across level layers there.
inline constexpr double four_point_cells_per_wavelength = 9, outer_cells_per_wavelength = 4.5,
                        outer_cells_across_layers = 6.5;
inline constexpr double least_four_point_cells_per_wavelength = 4.4;
/// If all receivers are far, the end of the surface near the skin sets the error.
inline constexpr double coarser_for_far_receivers = 1.15;
/// On Yee's grid in an inhomogeneous body, the error is the lag of waves that run sideways. Higher cells add
/// little to it, and their corrected tissues even take some away.
inline constexpr double higher_in_shaped_body = 1.5, outer_higher_in_shaped_body = 1.2;
/// So far aside from the core there, only weak waves in fat and air are left, and they get so many cells.
/// Both go by the wave in air.
inline constexpr double distant_waves = 0.6, distant_cells_per_wavelength = 18;
inline constexpr double air_cells_per_wavelength = 18;  ///< Of the wave in air.
/// Interfaces rather than waves limit four-point differences. Cells are so much finer across level layers,
/// and up to so much for receivers close to the skin, as far as the signal's way then holds no more than so
/// many.
inline constexpr double finer_across_layers = 1.4, finer_near_skin = 1.65, most_refined_cells = 2e6;
/// Their lag grows with the path, and with the fourth power of the cell. Longer paths than this get finer
/// cells.
inline constexpr double usual_path_waves = 3, finest_for_long_paths = 1.35;
/// In level layers, a narrower band than this gets cells so much finer across them and outside the core.
inline constexpr double narrow_band_hz = 1 * gigahertz, finer_for_narrow_band = 1.4;
/// Beyond this, a receiver's signal runs sideways for too long for Yee's scheme.
inline constexpr double farthest_yee_offset_m = 30 * millimetre;
inline constexpr double largest_core_cell_m = 2 * millimetre;  ///< Long waves still need the skin resolved.
/// A curved skin acts up to half a cell farther out, and so takes too much of a plane wave.
inline constexpr double cells_across_lit_body = 55;
inline constexpr double air_lag_rad =
    0.6 * degree;  ///< That the grid may add on the way to the highest receiver.
inline constexpr double longest_lagging_path_m =
    160 * millimetre;  ///< A longer one may lag more: its level stays right.
/// The field bends sharply for about this far around a rim or a point source.
inline constexpr double feed_surroundings_m = 1 * millimetre;
inline constexpr int fine_cells_above_skin = 3;  ///< For a cubic through fields in the air alone.
inline constexpr int row_multiple =
    8;  ///< Rows are padded to whole vectors anyway, so the padding may as well be grid.
/// The thinnest cell, as a share of the usual one, that a plane at a face may leave. It sets the time step. A
/// face of metal can only lie on a plane, while one of a dielectric counts wherever it is.
inline constexpr double thinnest_for_metal = 0.29, thinnest_for_dielectric = 0.49;

}  // namespace endorange::mesh
