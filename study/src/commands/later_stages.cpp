#include <algorithm>
#include <fstream>
#include <set>

#include "commands/layered_variations.hpp"
#include "commands/monitor_results.hpp"
#include "commands/run_sources.hpp"
#include "commands/simulate.hpp"
#include "endorange/simulation/run_archive.hpp"
#include "endorange/study/estimate_stage.hpp"
#include "endorange/study/radio_stage.hpp"
#include "endorange/study/stages.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/stopwatch.hpp"

namespace endorange {
namespace {

/// One group of a folder whose runs are all there.
struct StoredGroup {
  const OutputFolder& folder;
  const CaseFile& study;
  const FileGroup& group;

  [[nodiscard]] std::filesystem::path dir() const { return folder.group_dir(group.name); }
  [[nodiscard]] Pulse pulse() const { return study.settings.sweep->fields(group.deepest_point).pulse; }
  [[nodiscard]] std::string suffix() const { return group.name.empty() ? "" : " of " + group.name; }

  [[nodiscard]] Estimates estimate_with(const RangingSettings& settings,
                                        const EstimateProgress& on_progress = {}) const {
    const RunGroup runs = run_group(study, group, stored_runs(folder.dir(), group.files));
    if (!runs.fields.is_by_depth_and_height()) {
      Estimates none;
      none.diagnostics.skipped = {depth_is_not_ranged()};
      none.diagnostics.runs = {runs.runs.names.size(), group.bodies, group.deepest_m, group.deepest_m};
      for (const PlannedFile& file : group.files) {
        for (const PlannedRun& run : file.runs)
          none.diagnostics.runs.shallowest_m = std::min(none.diagnostics.runs.shallowest_m, run.depth_m);
      }
      return none;
    }
    return validate_estimators(runs.runs, settings, layered_equivalents(runs), on_progress);
  }

  [[nodiscard]] Estimates estimate(const Observer& observer) const {
    const Stopwatch stopwatch;
    const std::string activity = "estimating ranges" + suffix();
    observer.progress({activity});
    return estimate_with(study.settings.ranging, [&](std::size_t done, std::size_t total) {
      if (done == 0) return;
      const double fraction = static_cast<double>(done) / static_cast<double>(total);
      observer.progress({activity, fraction, stopwatch.elapsed_s() * (1 / fraction - 1)});
    });
  }

  /// CLEAN's errors with the path that the case did not choose, on the same noise.
  [[nodiscard]] Estimates estimate_other_path() const {
    RangingSettings other = study.settings.ranging;
    if (group.sites > 1 || std::ranges::count(other.estimators, EstimatorKind::clean) == 0) return {};
    other.curves = false;
    other.estimators = {EstimatorKind::clean};
    other.clean.path = other.clean.path == CleanPath::first ? CleanPath::strongest : CleanPath::first;
    return estimate_with(other);
  }

  /// Those of the first point, which the report shows. A block has no picture of the body, but its runs take
  /// only milliseconds to make again.
  [[nodiscard]] std::vector<Run> shown_runs() const {
    const std::size_t point = group.files.front().runs.front().point;
    const SweepPlanner planner(study.settings);
    std::vector<Run> runs;
    for (const PlannedFile& file : group.files) {
      for (const PlannedRun& run : file.runs) {
        if (run.point != point) return runs;
        runs.push_back(file.block.empty() ? read_run_file(folder.dir() / file.path())
                                          : planner.point(point)->plan.simulate(run.depth_m));
      }
    }
    return runs;
  }

  /// Its files go into `into`, unless that is empty.
  [[nodiscard]] RadioReport radio(const std::filesystem::path& into) const {
    return analyse_radio(stored_runs(folder.dir(), group.files), pulse(), study.settings.ranging.noise,
                         study.settings.report.channel, into);
  }

  /// The estimates are always those of the files, so that a report is the same whichever command made it.
  [[nodiscard]] StudyResults results() const {
    StudyResults results;
    results.runs = shown_runs();
    results.estimates = read_estimates(dir());
    results.clean_path = study.settings.ranging.clean.path;
    results.pulse = pulse();
    results.monitors = read_monitor_report(folder.dir(), group.files, study.settings.fields);
    results.case_text = study.text;
    results.settings = study.settings.report;
    return results;
  }
};

/// The rows of all groups in one errors.csv, with a further column `group`.
void join_group_errors(const OutputFolder& folder, std::span<const FileGroup> groups) {
  write_atomically(folder.dir() / "errors.csv", [&](const std::filesystem::path& partial) {
    std::ofstream joined(partial, std::ios::binary);
    for (const FileGroup& group : groups) {
      std::ifstream rows(folder.group_dir(group.name) / "errors.csv", std::ios::binary);
      std::string line;
      if (std::getline(rows, line) && &group == groups.data()) joined << line << ",group\n";
      while (std::getline(rows, line)) joined << line << ',' << group.name << '\n';
    }
    if (!joined.flush()) throw std::runtime_error("cannot write " + (folder.dir() / "errors.csv").string());
  });
}

/// The folder changes only once the estimates exist, so a failure or Ctrl-C leaves the former results.
void replace_estimates(OutputFolder& folder, const CaseFile& study, const RunPlan& files,
                       std::span<const FileGroup> groups, const Observer& observer) {
  std::vector<Estimates> estimates;
  for (const FileGroup& group : groups)
    estimates.push_back(StoredGroup{folder, study, group}.estimate(observer));
  folder.record(study, files);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    create_directories(folder.group_dir(groups[group].name));
    write_estimates(folder.group_dir(groups[group].name), estimates[group]);
  }
  if (groups.size() > 1) join_group_errors(folder, groups);
}

enum class StoredEstimates { reuse, replace };

ReportOutcome finish_study(OutputFolder& folder, const CaseFile& study, const RunPlan& files,
                           StoredEstimates stored, const Observer& observer) {
  folder.check_files(files);
  folder.enter(files);
  const FileLock lock = folder.lock_results();
  const std::vector<FileGroup> groups = group_files(files);
  if (stored == StoredEstimates::reuse && folder.has_estimates_for(study, files)) {
    observer.note("reusing the estimates");
  } else {
    replace_estimates(folder, study, files, groups, observer);
  }
  ReportOutcome outcome;
  std::vector<std::string> names;
  std::vector<RadioReport> radios;
  for (const FileGroup& group : groups) {
    const StoredGroup stored_group{folder, study, group};
    StudyResults results = stored_group.results();
    if (names.empty()) folder.record(study, files);
    observer.progress({"fitting the errors and writing the report" + stored_group.suffix()});
    results.other_path = stored_group.estimate_other_path();
    results.radio = radios.emplace_back(stored_group.radio(stored_group.dir()));
    outcome = write_report(stored_group.dir(), results);
    names.push_back(group.name);
  }
  if (groups.size() > 1) {
    outcome = write_comparison(folder.dir(), names, [&](std::size_t i) {
      StudyResults results = StoredGroup{folder, study, groups[i]}.results();
      results.radio = std::move(radios[i]);
      return results;
    });
  }
  observer.note("the report is " + (folder.dir() / "report.html").string());
  return outcome;
}

ReportOutcome finish_stored_study(const StudyRequest& request, StoredEstimates stored,
                                  const Observer& observer) {
  OutputFolder folder(request.dir, observer);
  const CaseFile study = folder.stored_case(request.overrides);
  const RunPlan files = folder.planned_files();
  try {
    check_groups(study.settings, files);
  } catch (const InputError& error) {
    throw InputError(study.locate(error.faults()));
  }
  check_gnuplot();
  return finish_study(folder, study, files, stored, observer);
}

/// The folders' own names, or their paths as given if those are not all different.
std::vector<std::string> study_names(const std::vector<std::filesystem::path>& dirs) {
  std::vector<std::string> names(dirs.size());
  std::ranges::transform(dirs, names.begin(),
                         [](const auto& dir) { return canonical(dir).filename().string(); });
  if (std::set(names.begin(), names.end()).size() == names.size()) return names;
  return {dirs.begin(), dirs.end()};
}

}  // namespace

ReportOutcome run_study(const StudyRequest& request, const Observer& observer) {
  const PlannedStudy study(request, PlannedStudy::Purpose::ranging);
  check_gnuplot();
  OutputFolder folder(request.dir, observer);
  study.simulate(folder, observer);
  if (!Ranks::world().is_first()) return {};
  return finish_study(folder, study.case_file(), study.files(), StoredEstimates::reuse, observer);
}

ReportOutcome estimate_study(const StudyRequest& request, const Observer& observer) {
  if (!Ranks::world().is_first()) return {};
  return finish_stored_study(request, StoredEstimates::replace, observer);
}

ReportOutcome report_study(const StudyRequest& request, const Observer& observer) {
  if (!Ranks::world().is_first()) return {};
  return finish_stored_study(request, StoredEstimates::reuse, observer);
}

ReportOutcome compare_studies(const std::vector<std::filesystem::path>& studies, const StudyRequest& request,
                              const Observer& observer) {
  check_report_folder(request.dir);
  std::vector<CaseFile> cases;
  std::vector<std::pair<std::size_t, FileGroup>> groups;
  std::vector<Fault> faults;
  for (const std::filesystem::path& dir : studies) {
    try {
      const OutputFolder folder(dir, observer);
      const CaseFile& study = cases.emplace_back(folder.stored_case(request.overrides));
      const RunPlan files = folder.planned_files();
      if (!folder.has_estimates_for(study, files)) {
        throw InputError(dir.string(), "this study has no estimates for its case",
                         "run `endorange estimate` on it first, with any --set of ranging keys");
      }
      folder.check_files(files);
      for (FileGroup& group : group_files(files)) groups.emplace_back(cases.size() - 1, std::move(group));
    } catch (const InputError& error) {
      faults.insert(faults.end(), error.faults().begin(), error.faults().end());
    }
  }
  throw_if_any(std::move(faults));
  check_gnuplot();
  const std::vector<std::string> folder_names = study_names(studies);
  std::vector<std::string> names;
  names.reserve(groups.size());
  for (const auto& [study, group] : groups) {
    names.push_back(folder_names[study] + (group.name.empty() ? "" : "/" + group.name));
  }
  ReportOutcome outcome = write_comparison(request.dir, names, [&](std::size_t i) {
    observer.progress({"fitting the errors of " + names[i]});
    const auto& [study, group] = groups[i];
    const OutputFolder folder(studies[study], observer);
    const StoredGroup stored{folder, cases[study], group};
    StudyResults results = stored.results();
    results.radio = stored.radio({});
    return results;
  });
  observer.note("the report is " + (request.dir / "report.html").string());
  return outcome;
}

}  // namespace endorange
