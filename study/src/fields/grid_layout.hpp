#pragma once

#include <vector>

#include "endorange/solver/grid.hpp"
#include "endorange/study/field_settings.hpp"
#include "endorange/support/errors.hpp"
#include "fields/extent.hpp"

namespace endorange {

inline constexpr int study_pml_cells = 8;

/// The largest cell beyond the core: a multiple of the core's, so that the error still falls as its square.
/// Waves that matter out there run in air or fat, or cross wet tissue along z, which keeps its fine cells.
[[nodiscard]] double outer_cell_m(double core_cell_m, const Pulse& pulse);

/// Discs must lie on grid planes, and all depths share one grid. Adds to `faults` if that would take cells so
/// thin that the time step collapses.
void check_depth_spacing(const FieldSettings& settings, const Vec3& cell_m, std::vector<Fault>& faults);

/// The cells along each axis, within a few, without laying them out.
[[nodiscard]] std::array<double, 3> estimate_grid_shape(const FieldSettings& settings, const Extent& extent,
                                                        const Vec3& cell_m);

/// Cells of at most `cell_m` in the core, growing beyond it; planes at the skin and at the discs; the PML
/// outside the box.
[[nodiscard]] Grid lay_out_grid(const FieldSettings& settings, const Extent& extent, const Vec3& cell_m);

}  // namespace endorange
