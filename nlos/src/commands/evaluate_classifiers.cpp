#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

#include "commands/labelled_links.hpp"
#include "endorange/nlos/classify_checks.hpp"
#include "endorange/nlos/classify_json.hpp"
#include "endorange/report/report_checks.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/version.hpp"

namespace endorange {
namespace {

std::size_t count_divided_groups(const RowGroups& groups, const RowGroups& folds) {
  std::vector<std::optional<std::uint32_t>> last_fold(groups.names.size());
  std::vector<bool> divided(groups.names.size());
  for (std::size_t row = 0; row < groups.of_row.size(); ++row) {
    const std::uint32_t group = groups.of_row[row];
    if (last_fold[group] && last_fold[group] != folds.of_row[row]) divided[group] = true;
    last_fold[group] = folds.of_row[row];
  }
  return static_cast<std::size_t>(std::count(divided.begin(), divided.end(), true));
}

/// Also makes the folds of `data`, unless a column gave them.
std::vector<ClassifierTrial> planned_trials(const ClassifyRequest& request,
                                            const ExperimentSettings& settings, LabelledLinks& data,
                                            std::vector<std::string>& notices) {
  const std::vector<std::uint8_t>& nlos = data.links.nlos;
  if (settings.experiment == Experiment::groups) {
    data.folds = data.groups;
    return group_trials(settings, data.groups, nlos, notices);
  }
  if (!request.fold_column.empty()) {
    return experiment_trials(settings,
                             cross_validation(data.folds, nlos, "--fold-column " + request.fold_column,
                                              "give a column that parts each class among a few folds"));
  }
  const bool by_row = request.by_row || data.group_column.empty();
  data.folds = deal_folds(by_row ? RowGroups{} : data.groups, nlos, request.folds, settings.classifier.seed);
  return experiment_trials(
      settings,
      by_row ? cross_validation(data.folds, nlos, request.input.paths.front().string(),
                                "give at least two rows of each class")
             : cross_validation(data.folds, nlos, "the groups in " + data.group_column,
                                "give at least two groups of each class, another --group, or --by-row"));
}

std::vector<StudyFact> classify_facts(const ClassifyRequest& request, const ExperimentSettings& settings) {
  const auto listed = [](const auto& values) { return fmt::format("{}", fmt::join(values, ", ")); };
  const ClassifierSettings& classifier = settings.classifier;
  std::vector<std::string> paths;
  for (const std::filesystem::path& path : request.input.paths) paths.push_back(path.string());
  std::vector<StudyFact> facts{
      {"program", "endorange " + program_version()},
      {"input", listed(paths)},
      {"--file-table", request.input.file_table.string()},
      {"--label", request.label.column},
      {"--nlos", listed(request.label.nlos)},
      {"--los", listed(request.label.los)},
      {"--features", listed(settings.features)},
      {"--powers", listed(settings.powers)},
      {"--range-and-rss", listed(settings.range_and_rss)},
      {"--registers", listed(request.input.radio.registers)},
      {"--by-row", request.by_row ? "yes" : ""},
      {"--mrmr", classifier.mrmr_features > 0 ? std::to_string(classifier.mrmr_features) : ""},
      {"--tuning-samples", listed(settings.tuning_samples)},
      {"--layers", listed(settings.layers)},
      {"--units", listed(settings.units)},
      {"other settings",
       fmt::format("--epochs {} --neighbours {} --trees {} --los-rows {} --prf-mhz {} --seed {}",
                   classifier.epochs, classifier.neighbours, classifier.trees, settings.los_rows,
                   request.input.radio.prf_mhz, classifier.seed)}};
  std::erase_if(facts, [](const StudyFact& fact) { return fact.value.empty(); });
  return facts;
}

void add_constant_feature_notices(ClassifierReport& report) {
  for (const TrialScore& score : report.scores) {
    for (const SplitScore& split : score.splits) {
      const auto notice = constant_features_notice(score.trial, split.features);
      if (notice && std::ranges::count(report.notices, *notice) == 0) report.notices.push_back(*notice);
    }
  }
}

}  // namespace

Printout evaluate_classifiers(const ClassifyRequest& request, const Observer& observer) {
  ExperimentSettings settings = checked_experiment(request);
  std::vector<std::filesystem::path> inputs = request.input.paths;
  inputs.push_back(request.input.file_table);
  std::optional<OutputFiles> folder;
  if (!request.output.empty()) folder = report_folder(request.output, inputs, observer);
  LabelledLinks data = read_labelled_links(request, settings, observer);
  ClassifierReport report{.experiment = settings.experiment,
                          .los_rows = data.links.rows() - data.links.nlos_rows(),
                          .nlos_rows = data.links.nlos_rows(),
                          .group_column = data.group_column,
                          .groups = data.groups.names.size(),
                          .fold_column = request.fold_column,
                          .skipped = std::move(data.skipped),
                          .facts = classify_facts(request, settings)};
  const std::vector<ClassifierTrial> trials = planned_trials(request, settings, data, report.notices);
  report.folds = data.folds.names.size();
  report.divided_groups = count_divided_groups(data.groups, data.folds);
  const auto quiet_until = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  report.scores = run_trials(data.links, data.folds, trials, [&](double done) {
    if (done < 1 && std::chrono::steady_clock::now() > quiet_until)
      observer.progress({"training and testing", done});
  });
  add_constant_feature_notices(report);
  Printout outcome{report_text(report), classifier_report_json(report)};
  if (folder) {
    folder->write(output_kind::report, [&](const std::filesystem::path& dir) {
      write_report_page(dir, report);
      write_file(dir / "summary.json", outcome.json);
    });
    observer.note("the report is " + (request.output / "report.html").string());
  }
  return outcome;
}

}  // namespace endorange
