#pragma once

#include "endorange/solver/simulation.hpp"
#include "endorange/support/hdf5.hpp"
#include "monitors/monitor_plan.hpp"

namespace endorange {

/// The solver's cells from which the plan's points are interpolated.
[[nodiscard]] CellBox cells_around_points(const MonitorPlan& plan);

/// Writes the plan's PointMonitor, which is the solver's last, into `file`. All ranks call it; all but the
/// first without a file.
void store_point_fields(const Simulation& simulation, const MonitorPlan& plan, Hdf5File* file);

}  // namespace endorange
