#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "endorange/report/monitor_report.hpp"
#include "endorange/simulation/field_settings.hpp"
#include "endorange/study/run_plan.hpp"

namespace endorange {

/// From all the finished `files` in `dir`, since the worst exposure may be in any body.
[[nodiscard]] MonitorReport read_monitor_report(const std::filesystem::path& dir, const RunPlan& files,
                                                const FieldSettings& settings);

/// Adds "exposure" to a summary, if the study has it.
void add_exposure_json(const MonitorReport& report, nlohmann::ordered_json& summary);

}  // namespace endorange
