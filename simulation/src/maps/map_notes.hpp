#pragma once

// What the first map of each body holds beside its fields, so that the later stages need no body.

#include "endorange/support/hdf5_archive.hpp"
#include "maps/mapped_region.hpp"

namespace endorange {

void describe_region(const Hdf5Archive& group, const MappedRegion& region, const Box& shown);

/// Without their spectra. The scattered implants come first, and then the track.
void persist_implants(const Hdf5Archive& group, std::vector<KnownImplant>& implants);

}  // namespace endorange
