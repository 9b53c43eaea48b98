#pragma once

#include "endorange/support/hdf5.hpp"
#include "endorange/support/monitored_fields.hpp"

namespace endorange {

/// The groups /exposure and /maps of a run file. The volumes, under /fields, are in it already.
void write_monitored_fields(Hdf5File& file, const MonitoredFields& monitored);
[[nodiscard]] MonitoredFields read_monitored_fields(const Hdf5File& file);

}  // namespace endorange
