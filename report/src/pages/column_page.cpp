#include <fmt/format.h>

#include <algorithm>

#include "endorange/report/page.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

/// With its number in front, since different names can give one file name.
std::string group_file_name(const SampleRows& groups, std::size_t i) {
  return groups.rows.size() == 1 ? groups.rows[i].name : fmt::format("{}_{}", i + 1, groups.rows[i].name);
}

std::vector<Figure> group_panels(const SampleRows& groups, const std::string& label) {
  std::vector<Figure> figures;
  for (std::size_t first = 0; first < groups.rows.size(); first += most_curves) {
    Compared<SampleStatistics> compared{std::to_string(figures.size() + 1), groups.heading};
    for (std::size_t i = first; i < std::min(first + most_curves, groups.rows.size()); ++i) {
      compared.curves.push_back({group_file_name(groups, i), groups.rows[i].name, groups.rows[i].statistics});
    }
    figures.push_back(group_cdfs_figure(compared, label));
  }
  return figures;
}

}  // namespace

void write_report_page(const std::filesystem::path& dir, const ColumnReport& report) {
  const SampleRows groups = group_rows(report);
  const std::string label = report.absolute ? "|" + report.column + "|" : report.column;
  Page page(dir, "Error distributions: " + report.column, answer_sentences(report), {});
  page.heading("Accuracy");
  page.table("scores", scores_table(groups),
             fmt::format("In the unit of {}. The percentiles are of the magnitudes.", report.column));
  page.paragraph(
      fmt::format("± gives the 95 % confidence interval, from resampling {}. Dependent rows get one only if "
                  "their units are known.",
                  report.unit_column.empty() ? "the rows" : "whole units of " + report.unit_column));
  if (groups.rows.size() > 1)
    page.panels(group_panels(groups, label), "The groups' cumulative distributions.");

  page.heading("Error distributions");
  page.paragraph(method_of_fitting);
  add_test_tables(page, groups, "by_group");
  for (std::size_t i = 0; i < groups.rows.size(); ++i) {
    page.subheading(groups.rows[i].name);
    add_distribution(page, report.groups[i], group_file_name(groups, i), label, "");
  }
  page.heading("Reproducing this report");
  page.paragraph("Run endorange fit on the table, with these options.");
  page.facts(report.facts);
  page.write();
}

}  // namespace endorange
