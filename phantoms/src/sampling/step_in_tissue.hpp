#pragma once

#include "endorange/solver/model.hpp"

namespace endorange {

/// Raises ε∞ on any edge of plane `k` that would be unstable at the grid's time step. After tissue_step_share
/// that can only be one in a bubble smaller than a cell, or an oddly fitted mixture.
void keep_stable(const Grid& grid, int k, PlaneMedia& media);

}  // namespace endorange
