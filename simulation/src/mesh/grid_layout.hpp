#pragma once

#include <array>
#include <vector>

#include "endorange/simulation/extent.hpp"
#include "endorange/simulation/field_settings.hpp"
#include "endorange/support/errors.hpp"
#include "mesh/graded_axis.hpp"
#include "mesh/resolution.hpp"

namespace endorange {

inline constexpr int study_pml_cells = 8;

using GridPlan = std::array<AxisPlan, 3>;

/// Where each size of cell goes. It has planes at the skin and for the antenna, and no mirrors.
/// All depths share one grid: adds to `faults` if that would take cells so thin that the time step collapses.
[[nodiscard]] GridPlan plan_grid(const FieldSettings& settings, const Extent& extent,
                                 const Resolution& resolution, std::vector<Fault>& faults);

/// With a mirror wherever the case allows one and antenna and body have it. The PML lies outside the box.
[[nodiscard]] Grid lay_out_grid(const GridPlan& plan, const FieldSettings& settings, const Body& body);

/// The box, with the images of its parts in the grid's mirrors.
[[nodiscard]] Box with_images(Box box, const Grid& grid);

}  // namespace endorange
