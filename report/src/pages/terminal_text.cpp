#include <fmt/format.h>
#include <fmt/ranges.h>

#include "endorange/report/report.hpp"
#include "endorange/report/tables.hpp"
#include "pages/monitor_sections.hpp"
#include "radio/radio_parts.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

template <class Report>
std::string answer_and_scores(const Report& report) {
  std::string text = fmt::format("{}\n", fmt::join(answer_sentences(report), "\n"));
  for (const std::string& notice : notice_sentences(report)) text += fmt::format("Note: {}\n", notice);
  const ReportTable scores = scores_table(report);
  return scores.rows.empty() ? text : text + "\n" + table_text(scores);
}

}  // namespace

std::string report_text(const StudyReport& report) {
  const std::vector<std::string> radio = radio_sentences(report.radio);
  return answer_and_scores(report) + (radio.empty() ? "" : fmt::format("\n{}\n", fmt::join(radio, "\n"))) +
         exposure_text(report.monitors);
}

std::string report_text(std::span<const StudyReport> studies) {
  return answer_and_scores(studies) + exposure_text(studies);
}

std::string report_text(const ColumnReport& report) {
  std::string text = fmt::format("{}\n", fmt::join(answer_sentences(report), "\n"));
  if (!report.group_column.empty()) text += "\n" + table_text(scores_table(group_rows(report)));
  for (const GroupStatistics& group : report.groups) {
    if (!report.group_column.empty()) text += fmt::format("\n== {} {}\n", report.group_column, group.name);
    text += "\n" + table_text(fits_table(group, ""));
  }
  return text;
}

}  // namespace endorange
