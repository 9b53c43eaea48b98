#include <fmt/format.h>
#include <fmt/ranges.h>

#include "accuracy/accuracy_parts.hpp"
#include "endorange/report/report.hpp"
#include "endorange/report/tables.hpp"
#include "pages/monitor_sections.hpp"
#include "sections/study_section.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

std::string lines_of(const std::vector<std::string>& sentences, std::string_view lead = "") {
  std::string text;
  for (const std::string& sentence : sentences) text += fmt::format("{}{}\n", lead, sentence);
  return text;
}

/// With an empty line between them.
std::string paragraphs_of(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace

std::string report_text(const StudyReport& report) {
  std::vector<std::string> parts;
  for (const StudySection& section : study_sections(report))
    parts.insert(parts.end(), {lines_of(section.answer), section.terminal_tables});
  parts.front() += lines_of(notice_sentences(report), "Note: ");
  if (report.statistics.empty()) parts.push_back(lines_of(skipped_sentences(report), "Note: "));
  return paragraphs_of(parts);
}

std::string report_text(std::span<const StudyReport> studies) {
  std::vector<std::string> parts;
  if (protocols_of(studies).empty()) {
    for (const StudyReport& study : studies) parts.push_back(lines_of(compared_answer(study)));
  } else {
    parts = {lines_of(ranging_sentences(studies)), table_text(scores_table(studies))};
  }
  parts.front() += lines_of(notice_sentences(studies), "Note: ");
  return paragraphs_of(parts) + exposure_text(studies);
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
