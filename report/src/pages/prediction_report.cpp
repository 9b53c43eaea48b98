#include "endorange/report/prediction_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "endorange/report/fits_json.hpp"
#include "endorange/report/json_lines.hpp"
#include "endorange/report/page.hpp"
#include "endorange/support/files.hpp"

namespace endorange {
namespace {

bool is_flagged(const PredictionRow& row) { return row.prediction.answer.flag != RangeFlag::none; }

Json predicted_mm(std::optional<double> length_m) {
  return length_m ? Json(rounded(*length_m / millimetre, 4)) : Json();
}

std::vector<std::string> prediction_sentences(const PredictionReport& report) {
  std::vector<std::string> sentences{fmt::format("Measurements: {}, of which flagged: {}.",
                                                 report.rows.size(),
                                                 std::ranges::count_if(report.rows, is_flagged))};
  if (const auto& score = report.score_mm) {
    sentences.push_back(fmt::format("Over {} at known depths, the RMSE is {:.3f} mm and the bias {:+.3f} mm.",
                                    score->n, score->rmse, score->bias));
    sentences.push_back(
        fmt::format("The 90 % interval holds the true depth in {} of those.", report.covered));
  }
  return sentences;
}

ReportTable predictions_table(const PredictionReport& report) {
  ReportTable table{{{"file", false},
                     {"true (mm)"},
                     {"estimate (mm)"},
                     {"low (mm)"},
                     {"high (mm)"},
                     {"error (mm)"},
                     {"remark", false}}};
  const auto cell = [](std::optional<double> length_m) {
    return length_m ? ReportCell(fmt::format("{:.2f}", *length_m / millimetre), in_mm(*length_m))
                    : number_cell(std::nullopt);
  };
  for (const PredictionRow& row : report.rows) {
    const RangeAnswer& answer = row.prediction.answer;
    const auto given = [&](double length_m) {
      return cell(is_flagged(row) ? std::nullopt : std::optional(length_m));
    };
    const std::string remark = row.prediction.is_reference && !is_flagged(row) ? "a reference, so not scored"
                                                                               : row.prediction.reason;
    table.rows.push_back({row.file, cell(row.true_depth_m), given(answer.depth_m),
                          given(answer.interval.low_m), given(answer.interval.high_m), cell(row.error_m),
                          remark});
  }
  return table;
}

/// Against the true depth where the rows are scored, and otherwise against their number.
std::vector<Figure> prediction_figures(const PredictionReport& report) {
  std::string rows =
      report.score_mm ? "true_mm,estimate_mm,low_mm,high_mm\n" : "number,estimate_mm,low_mm,high_mm\n";
  if (std::ranges::all_of(report.rows, is_flagged)) return {};
  for (std::size_t i = 0; i < report.rows.size(); ++i) {
    const PredictionRow& row = report.rows[i];
    const RangeAnswer& answer = row.prediction.answer;
    if (report.score_mm ? !row.error_m : is_flagged(row)) continue;
    rows +=
        fmt::format("{},{},{},{}\n", report.score_mm ? in_mm(*row.true_depth_m) : static_cast<double>(i + 1),
                    in_mm(answer.depth_m), in_mm(answer.interval.low_m), in_mm(answer.interval.high_m));
  }
  const auto figure = [&](const char* name, const char* label, const char* less, const char* ideal) {
    Figure panel = chart(name, report.score_mm ? "true depth (mm)" : "measurement", label);
    panel.add_commands("set offsets graph 0.05, graph 0.05, graph 0.05, graph 0.05");
    std::vector<std::string> curves;
    if (report.score_mm) curves.push_back(fmt::format("{} with lines linecolor '#999999' notitle", ideal));
    curves.push_back(fmt::format(
        "{0} using 1:($2{1}):($3{1}):($4{1}) with yerrorbars pointtype 7 pointsize 0.6 {2} notitle",
        panel.data("depths", rows), less, curve_style(0)));
    panel.plot(curves);
    return panel;
  };
  std::vector<Figure> figures{figure("estimates", "estimate (mm)", "", "x")};
  if (report.score_mm) figures.push_back(figure("errors", "error (mm)", "-$1", "0"));
  return figures;
}

}  // namespace

std::string prediction_text(const Prediction& prediction) {
  const RangeAnswer& answer = prediction.answer;
  if (answer.flag != RangeFlag::none) return fmt::format("no depth: {}\n", prediction.reason);
  return fmt::format("{:.2f} mm deep; 90 % interval {:.2f} to {:.2f} mm\n", answer.depth_m / millimetre,
                     answer.interval.low_m / millimetre, answer.interval.high_m / millimetre);
}

Json prediction_json(const Prediction& prediction) {
  const RangeAnswer& answer = prediction.answer;
  const bool flagged = answer.flag != RangeFlag::none;
  const auto given = [&](double length_m) { return flagged ? Json() : predicted_mm(length_m); };
  Json json{{"depth_mm", given(answer.depth_m)},
            {"low_mm", given(answer.interval.low_m)},
            {"high_mm", given(answer.interval.high_m)},
            {"flag", flagged ? Json(name_of(answer.flag)) : Json()}};
  if (!prediction.channels.empty())
    json.update({{"reason", prediction.reason}, {"channels", prediction.channels}});
  return json;
}

std::string report_text(const PredictionReport& report) {
  return fmt::format("{}\n{}\n", table_text(predictions_table(report)),
                     fmt::join(prediction_sentences(report), "\n"));
}

Json report_json(const PredictionReport& report) {
  Json rows = Json::array();
  for (const PredictionRow& row : report.rows) {
    Json& entry =
        rows.emplace_back(Json{{"file", row.file}, {"true_depth_mm", predicted_mm(row.true_depth_m)}});
    entry.update(prediction_json(row.prediction));
    if (is_flagged(row)) entry["reason"] = row.prediction.reason;
    entry["error_mm"] = predicted_mm(row.error_m);
    entry["is_reference"] = row.prediction.is_reference;
  }
  Json score;
  if (report.score_mm) {
    score = score_json(*report.score_mm, "_mm");
    score["coverage"] = static_cast<double>(report.covered) / static_cast<double>(report.score_mm->n);
  }
  return {
      {"measurements", rows}, {"flagged", std::ranges::count_if(report.rows, is_flagged)}, {"score", score}};
}

void write_report(const std::filesystem::path& dir, const PredictionReport& report) {
  Page page(dir, "Depths from measurements", prediction_sentences(report), {});
  page.heading("Depths");
  page.panels(prediction_figures(report), "The bars are the 90 % intervals.");
  page.table("predictions", predictions_table(report),
             "Low and high are the ends of the 90 % interval. A flagged measurement has no depth, and is not "
             "scored.");
  page.heading("Reproducing this report");
  page.facts(report.facts);
  page.write();
  Json summary = summary_head_json();
  summary.update(report_json(report));
  write_file(dir / "summary.json", result_json_text(summary));
}

}  // namespace endorange
