#pragma once

#include "endorange/report/printout.hpp"
#include "endorange/study/output_folder.hpp"

namespace endorange {

/// Estimates and reports for a study with [localization], whose runs are all there.
[[nodiscard]] Printout report_positions(OutputFolder& folder, const CaseFile& study, const RunPlan& files,
                                        const Observer& observer);

}  // namespace endorange
