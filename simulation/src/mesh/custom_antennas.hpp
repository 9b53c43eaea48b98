#pragma once

// What users' own antennas, and the receiving antenna, add to the plan of a simulation.

#include <vector>

#include "endorange/support/digest.hpp"
#include "mesh/grid_layout.hpp"

namespace endorange {

/// Adds fine cells around their parts, and planes at their faces wherever that makes no cell too thin.
void refine_for_custom_antennas(const FieldSettings& settings, const Extent& extent, const Resolution& cells,
                                GridPlan& plan);

/// Adds to `faults` if the metal of the receiving antenna would be in the body.
void check_receiving_antenna(const Extent& extent, const Body& body, std::vector<Fault>& faults);

void add_custom_antenna(Digest& digest, const Antenna& antenna);

}  // namespace endorange
