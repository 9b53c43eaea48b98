#include <algorithm>
#include <chrono>

#include "endorange/study/estimate_stage.hpp"
#include "endorange/study/stages.hpp"
#include "stages/simulate.hpp"

namespace endorange {
namespace {

void check_estimates_possible(const Case& settings) {
  static_cast<void>(check_ranging(settings.fields, settings.ranging));
}

Estimates estimate_with_progress(const Case& settings, std::span<const SimulatedRun> runs,
                                 const std::vector<PlannedRun>& planned, const Observer& observer) {
  std::vector<std::string> names(planned.size());
  std::ranges::transform(planned, names.begin(), &PlannedRun::file_name);
  const auto start = std::chrono::steady_clock::now();
  const std::string activity = "estimating ranges";
  observer.progress({activity});
  return estimate_ranges(
      runs, names, settings.fields.pulse, settings.ranging, [&](std::size_t done, std::size_t total) {
        if (done == 0) return;
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        const double fraction = static_cast<double>(done) / static_cast<double>(total);
        observer.progress({activity, fraction, elapsed.count() * (1 / fraction - 1)});
      });
}

enum class StoredEstimates { reuse, replace };

/// The folder changes only once the estimates exist, so a failure or Ctrl-C leaves the former results.
ReportOutcome finish_study(OutputFolder& folder, const CaseFile& study, StoredEstimates stored,
                           const Observer& observer) {
  const std::vector<PlannedRun> planned = folder.planned_runs();
  const std::vector<SimulatedRun> runs = folder.read_runs();
  if (stored == StoredEstimates::reuse && folder.has_estimates_for(study)) {
    observer.note("reusing the estimates");
  } else {
    const Estimates estimates = estimate_with_progress(study.settings, runs, planned, observer);
    folder.record(study, planned);
    write_estimates(folder.dir(), estimates);
  }
  // Always from the files, so that the report is the same whichever command made it.
  const Estimates estimates = read_estimates(folder.dir());
  folder.record(study, planned);
  observer.progress({"fitting the errors and writing the report"});
  ReportOutcome outcome = write_report(folder.dir(), estimates, runs, study.settings.fields.pulse, study.text,
                                       study.settings.report);
  observer.note("the report is " + (folder.dir() / "report.html").string());
  return outcome;
}

ReportOutcome finish_stored_study(const StudyRequest& request, StoredEstimates stored,
                                  const Observer& observer) {
  OutputFolder folder(request.dir, observer);
  const CaseCheck check = check_estimates_possible;
  const CaseFile study = folder.stored_case(request.overrides, {&check, 1});
  check_report_tools();
  return finish_study(folder, study, stored, observer);
}

}  // namespace

ReportOutcome run_study(const StudyRequest& request, const Observer& observer) {
  const PlannedStudy study(request, {check_estimates_possible});
  check_report_tools();
  OutputFolder folder(request.dir, observer);
  static_cast<void>(study.simulate(folder, observer));
  return finish_study(folder, study.case_file(), StoredEstimates::reuse, observer);
}

ReportOutcome estimate_study(const StudyRequest& request, const Observer& observer) {
  return finish_stored_study(request, StoredEstimates::replace, observer);
}

ReportOutcome report_study(const StudyRequest& request, const Observer& observer) {
  return finish_stored_study(request, StoredEstimates::reuse, observer);
}

}  // namespace endorange
