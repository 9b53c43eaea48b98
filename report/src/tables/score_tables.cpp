#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "endorange/report/tables.hpp"
#include "endorange/support/constants.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

constexpr const char* confidence_margin = "95 % margin";

/// Without rows. The scores' columns follow those named in `leading`.
ReportTable empty_scores_table(const std::vector<std::string>& leading, const std::string& unit) {
  ReportTable table;
  for (const std::string& heading : leading) table.columns.push_back({heading, false});
  table.columns.push_back({"errors"});
  for (const char* measure : {"RMSE", "bias", "50 %", "90 %", "95 %"}) {
    table.columns.push_back({measure + unit, true, confidence_margin});
  }
  return table;
}

void add_score_row(ReportTable& table, const std::vector<std::string>& leading, ErrorScore score) {
  if (std::abs(score.bias) < 1e-12 * score.rmse) score.bias = 0;  // Errors that cancel leave rounding.
  std::vector<ReportCell>& row = table.rows.emplace_back(leading.begin(), leading.end());
  row.push_back(count_cell(score.n));
  for (const auto measure : {&ErrorMeasures::rmse, &ErrorMeasures::bias, &ErrorMeasures::p50,
                             &ErrorMeasures::p90, &ErrorMeasures::p95}) {
    row.push_back(measure_cell(score, measure));
  }
}

/// A row for each protocol, study and estimator, and one for the constant guess.
ReportTable estimator_scores_table(std::span<const StudyReport> studies, bool names_studies) {
  std::vector<std::string> headings{"protocol", "estimator", "receivers"};
  if (names_studies) headings.insert(headings.begin() + 1, "study");
  ReportTable table = empty_scores_table(headings, " (mm)");
  table.columns.push_back({fmt::format("RMSE, {:g} dB off (mm)", strength_error_db)});
  table.columns.push_back({"paper's 90 % (mm)"});
  for (const std::string& protocol : protocols_of(studies)) {
    for (const StudyReport& study : studies) {
      const auto add = [&](const std::string& title, const std::string& receivers, const ErrorScore& score) {
        std::vector<std::string> names{protocol_title(protocol), title, receivers};
        if (names_studies) names.insert(names.begin() + 1, study.name);
        add_score_row(table, names, score);
        table.rows.back().resize(table.columns.size(), ReportCell(""));
        return std::span(table.rows.back()).last(2);
      };
      const std::vector<const ErrorStatistics*> estimators = statistics_under(study, protocol);
      for (const ErrorStatistics* each : estimators) {
        const std::span last = add(estimator_title(each->estimator), receivers_text(*each), each->score);
        if (each->with_strength_error) last[0] = number_cell(each->with_strength_error->rmse_m / millimetre);
        for (const PublishedScore& paper : published_scores) {
          if (paper.estimator == each->estimator && shows_paper(study, protocol))
            last[1] = ReportCell(fmt::format("{}", paper.p90_mm), paper.p90_mm);
        }
      }
      if (!estimators.empty()) add("constant guess", "0", estimators.front()->constant_guess_mm);
    }
  }
  for (auto column = std::ssize(table.columns); column-- > 0;) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return !row[column].text.empty(); })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (std::vector<ReportCell>& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

std::string path_title(const StudyReport& report, bool chosen) {
  return (report.clean_path == CleanPath::first) == chosen ? "first" : "strongest";
}

}  // namespace

ReportCell measure_cell(const ErrorScore& score, double ErrorMeasures::*measure) {
  return number_cell(score.*measure, score.margins ? std::optional((*score.margins).*measure) : std::nullopt);
}

ReportTable scores_table(const StudyReport& report) {
  return estimator_scores_table(std::span(&report, 1), false);
}

ReportTable scores_table(std::span<const StudyReport> studies) {
  return estimator_scores_table(studies, true);
}

ReportTable scores_table(const SampleRows& samples) {
  ReportTable table = empty_scores_table({samples.heading}, samples.unit);
  for (const SampleRows::Row& row : samples.rows) add_score_row(table, {row.name}, row.statistics->score);
  return table;
}

ReportTable rmse_by_depth_table(const StudyReport& report, const std::string& protocol) {
  ReportTable table{.columns = {{"depth (mm)", false}}};
  std::vector<const ErrorStatistics*> estimators = statistics_under(report, protocol);
  for (const ErrorStatistics* each : estimators) {
    table.columns.push_back({estimator_title(each->estimator) + " (mm)", true, confidence_margin});
  }
  for (const ErrorStatistics& each : report.other_path) {
    if (each.protocol != protocol) continue;
    estimators.push_back(&each);
    table.columns.push_back(
        {fmt::format("CLEAN, {} path (mm)", path_title(report, false)), true, confidence_margin});
  }
  std::map<double, std::vector<ReportCell>> rows;
  for (std::size_t i = 0; i < estimators.size(); ++i) {
    for (const DepthStatistics& depth : estimators[i]->by_depth) {
      std::vector<ReportCell>& row = rows[depth.depth_mm];
      row.resize(table.columns.size(), number_cell({}));
      row.front() = fmt::format("{:g}", depth.depth_mm);
      row[i + 1] = measure_cell(depth.score, &ErrorMeasures::rmse);
    }
  }
  for (const auto& [depth_mm, row] : rows) table.rows.push_back(row);
  table.rows.push_back({ReportCell("all")});
  for (const ErrorStatistics* each : estimators) {
    table.rows.back().push_back(measure_cell(each->score, &ErrorMeasures::rmse));
  }
  return table;
}

ReportTable clean_paths_table(const StudyReport& report) {
  ReportTable table = empty_scores_table({"protocol", "path"}, " (mm)");
  for (const std::string& protocol : protocols_of(report)) {
    for (const bool chosen : {true, false}) {
      for (const ErrorStatistics& each : chosen ? report.statistics : report.other_path) {
        if (each.protocol != protocol || each.estimator != name_of(EstimatorKind::clean)) continue;
        add_score_row(table, {protocol_title(protocol), path_title(report, chosen)}, each.score);
      }
    }
  }
  return table;
}

ReportTable training_table(const StudyReport& report) {
  ReportTable table{
      .columns = {
          {"protocol", false}, {"network", false}, {"trainings"}, {"rows"}, {"iterations"}, {"time (s)"}}};
  for (const std::string& protocol : protocols_of(report)) {
    for (const TrainingSummary& each : report.training) {
      if (each.protocol != protocol) continue;
      table.rows.push_back({protocol_title(protocol), estimator_title(each.estimator),
                            count_cell(each.trainings), number_cell(each.rows), number_cell(each.iterations),
                            number_cell(each.training_s)});
    }
  }
  return table;
}

ReportTable intervals_table(const StudyReport& report) {
  ReportTable table{.columns = {{"protocol", false},
                                {"estimator", false},
                                {"answers"},
                                {"flagged"},
                                {"coverage (%)"},
                                {"median width (mm)"}}};
  for (const ErrorStatistics& each : report.statistics) {
    if (!each.intervals) continue;
    table.rows.push_back({protocol_title(each.protocol), estimator_title(each.estimator),
                          count_cell(each.score.n), count_cell(each.intervals->flagged),
                          number_cell(100 * each.intervals->coverage),
                          number_cell(each.intervals->median_width_mm)});
  }
  return table;
}

SampleRows group_rows(const ColumnReport& report) {
  SampleRows samples{.heading = report.group_column.empty() ? "column" : report.group_column, .unit = ""};
  for (const GroupStatistics& group : report.groups) {
    samples.rows.push_back({group.name.empty() ? report.column : group.name, &group});
  }
  return samples;
}

}  // namespace endorange
