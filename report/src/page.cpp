#include <fmt/format.h>

#include <kainjow/mustache.hpp>

#include "endorange/report/report.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/files.hpp"
#include "figures/figure.hpp"
#include "tables.hpp"
#include "wording.hpp"

namespace endorange {
namespace {

using PageData = kainjow::mustache::data;
using PageFields = kainjow::mustache::object;
using PageList = kainjow::mustache::list;

/// Mustache escapes every value in it but the figures.
constexpr const char* page_template =
#include "report.html.inc"
    ;

constexpr const char* table_template = R"(<div class="scroll"><table>
<thead><tr>{{#headings}}<th{{#numeric}} class="number"{{/numeric}}>{{text}}</th>{{/headings}}</tr></thead>
<tbody>
{{#rows}}
<tr>{{#cells}}<td{{#numeric}} class="number"{{/numeric}}>{{text}}</td>{{/cells}}</tr>
{{/rows}}
</tbody>
</table></div>
<p class="small">{{#notes}}{{.}} {{/notes}}</p>
)";

PageList sentence_list(const std::vector<std::string>& sentences) {
  return {sentences.begin(), sentences.end()};
}

PageFields table_fields(const ReportTable& table) {
  PageList headings;
  for (const ReportTable::Column& column : table.columns) {
    headings.emplace_back(PageFields{{"text", column.heading}, {"numeric", column.numeric}});
  }
  PageList rows;
  for (const std::vector<std::string>& row : table.rows) {
    PageList cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      cells.emplace_back(PageFields{{"text", row[i]}, {"numeric", table.columns[i].numeric}});
    }
    rows.emplace_back(PageFields{{"cells", cells}});
  }
  return {{"headings", headings}, {"rows", rows}, {"notes", sentence_list(table.notes)}};
}

PageFields result_fields(const std::filesystem::path& figures, const StudyReport& report) {
  PageList protocols;
  PageList distributions;
  for (const std::string& protocol : protocols_of(report)) {
    protocols.emplace_back(PageFields{{"title", protocol_title(protocol)},
                                      {"meaning", protocol_meaning(protocol)},
                                      {"rmse_svg", rmse_figure(report, protocol).draw(figures)},
                                      {"comparison_svg", comparison_figure(report, protocol).draw(figures)}});
    for (const ErrorStatistics* each : statistics_under(report, protocol)) {
      distributions.emplace_back(PageFields{{"estimator", estimator_title(each->estimator)},
                                            {"protocol", protocol_title(protocol)},
                                            {"fits_svg", fits_figure(*each).draw(figures)},
                                            {"fits", table_fields(error_fits_table(*each))}});
    }
  }
  return {{"scores", table_fields(scores_table(report))},
          {"protocols", protocols},
          {"distributions", distributions}};
}

}  // namespace

void write_report_page(const std::filesystem::path& dir, const StudyReport& report) {
  const std::filesystem::path figures = dir / "figures";
  PageList facts;
  for (const StudyFact& fact : report.facts) {
    facts.emplace_back(PageFields{{"label", fact.label}, {"value", fact.value}});
  }
  const PageData page = PageFields{
      {"table", kainjow::mustache::partial([] { return table_template; })},
      {"body_name", report.body_name},
      {"answer", sentence_list(answer_sentences(report))},
      {"notices", sentence_list(notice_sentences(report))},
      {"body_svg", body_figure(report.set_up).draw(figures)},
      {"slice_depth_mm", fmt::format("{:g}", report.set_up.slice_depth_m / millimetre)},
      {"results", report.statistics.empty() ? PageData(false) : PageData(result_fields(figures, report))},
      {"facts", facts},
      {"case_text", report.case_text}};
  kainjow::mustache::mustache renderer{page_template};
  const std::string html = renderer.render(page);
  if (!renderer.is_valid()) throw std::logic_error("the report's template: " + renderer.error_message());
  write_file(dir / "report.html", html);
}

}  // namespace endorange
