#include <algorithm>
#include <chrono>
#include <set>

#include "endorange/study/estimate_stage.hpp"
#include "endorange/study/stages.hpp"
#include "stages/simulate.hpp"

namespace endorange {
namespace {

void check_estimates_possible(const Case& settings) {
  static_cast<void>(check_ranging(settings.fields, settings.ranging));
}

std::vector<std::string> run_names(const std::vector<PlannedRun>& planned) {
  std::vector<std::string> names(planned.size());
  std::ranges::transform(planned, names.begin(), &PlannedRun::file_name);
  return names;
}

Estimates estimate_with_progress(const Case& settings, std::span<const SimulatedRun> runs,
                                 const std::vector<PlannedRun>& planned, const Observer& observer) {
  const std::vector<std::string> names = run_names(planned);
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

/// CLEAN's errors with the path that the case did not choose, on the same noise.
Estimates estimate_other_path(const Case& settings, std::span<const SimulatedRun> runs,
                              const std::vector<PlannedRun>& planned) {
  RangingSettings other = settings.ranging;
  if (std::ranges::count(other.estimators, EstimatorKind::clean) == 0) return {};
  other.estimators = {EstimatorKind::clean};
  other.clean.path = other.clean.path == CleanPath::first ? CleanPath::strongest : CleanPath::first;
  return estimate_ranges(runs, run_names(planned), settings.fields.pulse, other);
}

/// The estimates are always those of the files, so that a report is the same whichever command made it.
StudyResults stored_results(const OutputFolder& folder, const CaseFile& study,
                            std::vector<SimulatedRun> runs) {
  return {.runs = std::move(runs),
          .estimates = read_estimates(folder.dir()),
          .clean_path = study.settings.ranging.clean.path,
          .other_path = {},
          .pulse = study.settings.fields.pulse,
          .case_text = study.text,
          .settings = study.settings.report};
}

/// The folders' own names, or their paths as given if those are not all different.
std::vector<std::string> study_names(const std::vector<std::filesystem::path>& dirs) {
  std::vector<std::string> names(dirs.size());
  std::ranges::transform(dirs, names.begin(),
                         [](const auto& dir) { return canonical(dir).filename().string(); });
  if (std::set(names.begin(), names.end()).size() == names.size()) return names;
  return {dirs.begin(), dirs.end()};
}

enum class StoredEstimates { reuse, replace };

/// The folder changes only once the estimates exist, so a failure or Ctrl-C leaves the former results.
ReportOutcome finish_study(OutputFolder& folder, const CaseFile& study, StoredEstimates stored,
                           const Observer& observer) {
  const std::vector<PlannedRun> planned = folder.planned_runs();
  std::vector<SimulatedRun> runs = folder.read_runs();
  if (stored == StoredEstimates::reuse && folder.has_estimates_for(study)) {
    observer.note("reusing the estimates");
  } else {
    const Estimates estimates = estimate_with_progress(study.settings, runs, planned, observer);
    folder.record(study, planned);
    write_estimates(folder.dir(), estimates);
  }
  StudyResults results = stored_results(folder, study, std::move(runs));
  folder.record(study, planned);
  observer.progress({"fitting the errors and writing the report"});
  results.other_path = estimate_other_path(study.settings, results.runs, planned);
  ReportOutcome outcome = write_report(folder.dir(), results);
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

ReportOutcome compare_studies(const std::vector<std::filesystem::path>& studies, const StudyRequest& request,
                              const Observer& observer) {
  check_report_folder(request.dir);
  std::vector<CaseFile> cases;
  std::vector<Fault> faults;
  for (const std::filesystem::path& dir : studies) {
    try {
      const OutputFolder folder(dir, observer);
      if (folder.has_estimates_for(cases.emplace_back(folder.stored_case(request.overrides, {})))) continue;
      faults.push_back({dir.string(), "this study has no estimates for its case",
                        "run `endorange estimate` on it first, with any --set of ranging keys"});
    } catch (const InputError& error) {
      faults.insert(faults.end(), error.faults().begin(), error.faults().end());
    }
  }
  throw_if_any(std::move(faults));
  check_report_tools();
  ReportOutcome outcome = write_comparison(request.dir, study_names(studies), [&](std::size_t i) {
    observer.progress({"fitting the errors of " + studies[i].string()});
    const OutputFolder folder(studies[i], observer);
    return stored_results(folder, cases[i], folder.read_runs());
  });
  observer.note("the report is " + (request.dir / "report.html").string());
  return outcome;
}

}  // namespace endorange
