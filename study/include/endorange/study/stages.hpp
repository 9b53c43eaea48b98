#pragma once

// The commands that work on a case. Each throws InputError, with all faults, before it changes any file.

#include <filesystem>
#include <string>
#include <vector>

#include "endorange/ranging/estimates.hpp"
#include "endorange/study/field_plan.hpp"
#include "endorange/study/observer.hpp"
#include "endorange/study/report_stage.hpp"

namespace endorange {

struct StudyRequest {
  std::filesystem::path case_file;     ///< Not for the stages that start from stored fields.
  std::vector<std::string> overrides;  ///< "table.key=value".
  std::filesystem::path dir;           ///< The output folder; not for check_study.
};

struct CheckOutcome {
  FieldPlanSummary plan;
  std::size_t depths = 0;
  std::size_t receivers = 0;
  double cell_updates_per_s = 0;  ///< Of this machine, from a short trial.
  double expected_s = 0;          ///< For the fields at all depths.
  std::vector<SkippedProtocol> skipped;
};

struct RunOutcome {
  std::filesystem::path file;
  double depth_m = 0;
  bool reused = false;
};

[[nodiscard]] CheckOutcome check_study(const StudyRequest& request);

/// Simulates the depths that the folder has no run for.
std::vector<RunOutcome> simulate_study(const StudyRequest& request, const Observer& observer);

/// All stages, less what the folder already holds for this case.
ReportOutcome run_study(const StudyRequest& request, const Observer& observer);

/// Estimates anew from the stored fields, and brings the report up to date.
ReportOutcome estimate_study(const StudyRequest& request, const Observer& observer);

/// Writes the report anew, after estimating if the folder has no estimates for its case.
ReportOutcome report_study(const StudyRequest& request, const Observer& observer);

/// Writes one report on the finished `studies` into `request.dir`, and leaves their own folders alone.
ReportOutcome compare_studies(const std::vector<std::filesystem::path>& studies, const StudyRequest& request,
                              const Observer& observer);

}  // namespace endorange
