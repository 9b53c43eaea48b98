#pragma once

#include <vector>

#include "endorange/phantoms/implant.hpp"
#include "endorange/support/exposure.hpp"
#include "endorange/support/hdf5.hpp"
#include "monitors/monitor_plan.hpp"

namespace endorange {

[[nodiscard]] std::vector<std::string> material_names(const ImplantedBody& body);

/// Writes monitor number `number` of a finished simulation into `file`, and returns its pictures.
/// All ranks call it; all but the first without a file.
[[nodiscard]] std::vector<FieldMap> store_field_volume(const Simulation& simulation, const MonitorPlan& plan,
                                                       std::size_t number, const ImplantedBody& body,
                                                       Hdf5File* file);

}  // namespace endorange
