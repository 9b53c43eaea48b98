#include <fmt/format.h>

#include "endorange/report/page.hpp"
#include "report/classifier_parts.hpp"

namespace endorange {
namespace {

ReportTable skipped_input_table(const std::vector<Skipped>& skipped) {
  ReportTable table{{{"place", false}, {"what", false}}};
  for (const Skipped& kind : skipped) {
    for (const Skipped::Run& run : kind.runs) {
      const char* what = kind.whole_files() ? "a file" : run.first_line == run.last_line ? "a line" : "lines";
      table.rows.push_back({run.place(), fmt::format("{} {}", what, kind.reason)});
    }
  }
  constexpr std::size_t most_rows = 1000;
  if (table.rows.size() > most_rows) {
    table.rows.erase(table.rows.begin() + most_rows, table.rows.end());
    table.notes.emplace_back("These are the first places; summary.json has them all.");
  }
  return table;
}

}  // namespace

void write_report_page(const std::filesystem::path& dir, const ClassifierReport& report) {
  const std::string varied = condition_heading(report.experiment);
  Page page(dir, "LOS/NLOS classification" + (varied.empty() ? "" : ": " + varied), answer_sentences(report),
            notice_sentences(report));
  page.heading("Scores");
  page.table("scores", classifier_scores_table(report), "Over all test rows.");
  page.panels(condition_figures(report),
              "Accuracy and NLOS recall. Mind the scales: they do not start at zero.");
  page.table("confusion", confusion_table(report),
             "The confusion matrices: true class, and the class given.");
  page.fold(report.experiment == Experiment::groups ? "Each training set" : "Each fold");
  page.table("splits", splits_table(report),
             "Accuracies in %. Test rows of one class have no balanced accuracy and no AUC.");
  page.end_fold();

  page.heading("ROC curves");
  page.panels(roc_figures(report),
              "As the decision threshold falls, with the area under the curve (AUC) in brackets. The grey "
              "line is chance. Each is the mean over the test sets or, if one of those has a single class, "
              "the curve of all their scores together.");
  if (!report.skipped.empty()) {
    page.heading("Skipped input");
    for (const Skipped& kind : report.skipped) page.paragraph("The program " + kind.sentence() + ".");
    page.fold("Every place");
    page.table("skipped", skipped_input_table(report.skipped), "What was not used.");
    page.end_fold();
  }
  page.heading("Reproducing this report");
  page.paragraph("Scaling, the choice of features and all tuning saw training rows only.");
  page.facts(report.facts);
  page.write();
}

}  // namespace endorange
