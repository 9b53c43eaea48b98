#pragma once

#include "endorange/support/hdf5.hpp"
#include "monitors/dose.hpp"

namespace endorange {

/// Fills in the local and the averaged peaks of each of the dose's absorptions.
void find_sar_peaks(Dose& dose);

/// The local SAR of the first absorption, in the plane across y that has its peak.
[[nodiscard]] FieldMap sar_map(const Dose& dose);

/// With the mirror images.
void store_sar_volume(const Dose& dose, Hdf5File& file);

}  // namespace endorange
