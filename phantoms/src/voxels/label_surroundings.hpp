#pragma once

// What a file of labels leaves out. Both add parts to an anatomy that has no palette yet.

#include "voxels/anatomy.hpp"

namespace endorange {

/// Turns air that is open only because the volume ends there, as in a cut airway or bowel, into gas.
void fill_cut_cavities(Anatomy& anatomy);

/// Wraps the labelled organs in muscle, and that in fat, on a grid that is large enough for them. The fat
/// takes in `skin_m`, for the skin that is laid on it later.
void add_body_wall(Anatomy& anatomy, const BodyWall& wall, double skin_m);

}  // namespace endorange
