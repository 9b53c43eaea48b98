#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/classifier_parts.hpp"

namespace endorange {
namespace {

ReportCell fraction_in_percent(std::optional<double> fraction) {
  if (!fraction) return {"-"};
  return {fmt::format("{:.1f}", 100 * *fraction), 100 * *fraction};
}

ReportCell auc_cell(const std::optional<RocCurve>& roc) {
  if (!roc) return {"-"};
  return {fmt::format("{:.3f}", roc->area), roc->area};
}

/// The condition, if there is one, and the model come before `columns`.
ReportTable trial_table(const ClassifierReport& report, std::vector<ReportTable::Column> columns) {
  columns.insert(columns.begin(), {"model", false});
  if (report.experiment != Experiment::evaluation)
    columns.insert(columns.begin(), {condition_heading(report.experiment), false});
  return {std::move(columns)};
}

void add_trial_row(ReportTable& table, const ClassifierTrial& trial, std::vector<ReportCell> cells) {
  cells.insert(cells.begin(), trial.title);
  if (!trial.condition.empty()) cells.insert(cells.begin(), trial.condition);
  table.rows.push_back(std::move(cells));
}

}  // namespace

ReportTable classifier_scores_table(const ClassifierReport& report) {
  ReportTable table = trial_table(report, {{"accuracy"},
                                           {"majority"},
                                           {"worst"},
                                           {"balanced"},
                                           {"precision"},
                                           {"LOS recall"},
                                           {"NLOS recall"},
                                           {"AUC"},
                                           {"train (s)"},
                                           {"predict (us)"}});
  for (const TrialScore& score : report.scores) {
    const Confusion& counts = score.confusion;
    double worst = 1;
    for (const SplitScore& split : score.splits)
      worst = std::min(worst, split.confusion.accuracy(score.ratio()));
    add_trial_row(
        table, score.trial,
        {fraction_in_percent(counts.accuracy(score.ratio())),
         fraction_in_percent(counts.majority_accuracy(score.ratio())), fraction_in_percent(worst),
         fraction_in_percent(counts.balanced_accuracy()),
         fraction_in_percent(counts.precision(score.ratio())), fraction_in_percent(counts.los_recall()),
         fraction_in_percent(counts.nlos_recall()), auc_cell(score.roc), number_cell(score.train_s, {}, 2),
         number_cell(1e6 * score.predict_s_per_row, {}, 2)});
  }
  const char* split = report.experiment == Experiment::groups ? "training set" : "fold";
  table.notes = {fmt::format("In %, with NLOS as the positive class. Majority: always the commoner class. "
                             "Worst: the accuracy of the worst {}.",
                             split),
                 fmt::format("The processor times are for training one {}, and for predicting one link.",
                             report.experiment == Experiment::groups ? "model" : "fold")};
  if (report.scores.front().ratio()) {
    table.notes.emplace_back(
        "Training has the stated NLOS:LOS ratio, and the test rows are weighted to it for accuracy and "
        "precision.");
  }
  return table;
}

ReportTable confusion_table(const ClassifierReport& report) {
  ReportTable table =
      trial_table(report, {{"LOS as LOS"}, {"LOS as NLOS"}, {"NLOS as LOS"}, {"NLOS as NLOS"}});
  for (const TrialScore& score : report.scores) {
    const Confusion& counts = score.confusion;
    add_trial_row(table, score.trial,
                  {count_cell(counts.true_los), count_cell(counts.false_nlos), count_cell(counts.false_los),
                   count_cell(counts.true_nlos)});
  }
  return table;
}

ReportTable splits_table(const ClassifierReport& report) {
  ReportTable table =
      trial_table(report, {{report.experiment == Experiment::groups ? "trained on" : "fold", false},
                           {"training rows"},
                           {"test rows"},
                           {"accuracy"},
                           {"balanced"},
                           {"AUC"},
                           {"features used", false}});
  for (const TrialScore& score : report.scores) {
    for (const SplitScore& split : score.splits) {
      const bool uses_all = split.features == score.trial.features && split.features.size() > 2;
      add_trial_row(table, score.trial,
                    {split.name, count_cell(split.training_rows), count_cell(split.confusion.rows()),
                     fraction_in_percent(split.confusion.accuracy(score.ratio())),
                     fraction_in_percent(split.confusion.balanced_accuracy()), auc_cell(split.roc),
                     uses_all ? fmt::format("all {}", split.features.size())
                              : fmt::format("{}", fmt::join(split.features, ", "))});
    }
  }
  return table;
}

}  // namespace endorange
