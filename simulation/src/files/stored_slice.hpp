#pragma once

#include "endorange/support/body_slice.hpp"
#include "endorange/support/hdf5_archive.hpp"

namespace endorange {

void persist_slice(const Hdf5Archive& group, const std::string& name, BodySlice& slice, bool has_normal);

}  // namespace endorange
