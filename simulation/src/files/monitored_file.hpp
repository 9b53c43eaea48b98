#pragma once

#include "endorange/support/hdf5_archive.hpp"
#include "endorange/support/monitored_fields.hpp"

namespace endorange {

/// All but the volumes, which are written as they are sampled.
void persist_monitored_fields(const Hdf5Archive& root, MonitoredFields& monitored);

}  // namespace endorange
