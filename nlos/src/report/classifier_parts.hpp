#pragma once

#include "endorange/nlos/classifier_report.hpp"
#include "endorange/report/figure.hpp"
#include "endorange/report/table.hpp"

namespace endorange {

/// What an experiment varies; empty for a plain evaluation.
[[nodiscard]] std::string condition_heading(Experiment experiment);

[[nodiscard]] std::vector<std::string> answer_sentences(const ClassifierReport& report);

[[nodiscard]] ReportTable classifier_scores_table(const ClassifierReport& report);
[[nodiscard]] ReportTable confusion_table(const ClassifierReport& report);
/// A row for each fold, or each training set, of each trial.
[[nodiscard]] ReportTable splits_table(const ClassifierReport& report);

/// For each condition, as many as its curves need.
[[nodiscard]] std::vector<Figure> roc_figures(const ClassifierReport& report);
/// Accuracy and NLOS recall against the condition.
[[nodiscard]] std::vector<Figure> condition_figures(const ClassifierReport& report);

}  // namespace endorange
