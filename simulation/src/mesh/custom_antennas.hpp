#pragma once

// What users' own antennas, and the receiving antenna, add to the plan of a simulation.

#include <vector>

#include "mesh/grid_layout.hpp"

namespace endorange {

/// Adds fine cells around their parts, and planes at their faces wherever that makes no cell too thin.
void refine_for_custom_antennas(const Scene& scene, const Resolution& cells, GridPlan& plan);

}  // namespace endorange
