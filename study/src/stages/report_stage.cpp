#include "endorange/study/report_stage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "endorange/report/report.hpp"
#include "endorange/study/version.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/files.hpp"
#include "stages/fits_json.hpp"

namespace endorange {
namespace {

constexpr int summary_format_version = 1;

SetUpView set_up_view(std::span<const SimulatedRun> runs) {
  const SimulatedRun& shown = runs[runs.size() / 2];
  SetUpView view;
  view.slice = shown.slice;
  view.slice_depth_m = shown.depth_m;
  for (const SimulatedRun& run : runs) view.implant_positions_m.push_back(run.implant_position_m);
  for (const ReceiverTrace& receiver : shown.traces.receivers)
    view.receiver_positions_m.push_back(receiver.position_m);
  return view;
}

std::vector<StudyFact> study_facts(std::span<const SimulatedRun> runs, const Pulse& pulse) {
  const SimulatedRun& first = runs.front();
  const auto [shallowest, deepest] = std::ranges::minmax_element(runs, {}, &SimulatedRun::depth_m);
  std::int64_t steps = 0;
  double seconds = 0;
  for (const SimulatedRun& run : runs) {
    steps += run.steps;
    seconds += run.setup_s + run.stepping_s;
  }
  return {{"program", "endorange " + program_version()},
          {"body", fmt::format("{} (digest {})", first.body_name, first.body_digest)},
          {"depths", runs.size() == 1
                         ? fmt::format("{:g} mm", first.depth_m / millimetre)
                         : fmt::format("{}, from {:g} to {:g} mm", runs.size(),
                                       shallowest->depth_m / millimetre, deepest->depth_m / millimetre)},
          {"receivers", std::to_string(first.traces.receivers.size())},
          {"pulse", fmt::format("{:g} GHz, {:g} GHz wide at -10 dB", pulse.center_hz / gigahertz,
                                pulse.bandwidth_hz / gigahertz)},
          {"grid", fmt::format("{} cells, {:.3g} × {:.3g} × {:.3g} mm in tissue",
                               fmt::join(first.grid_shape, " × "), first.cell_m[0] / millimetre,
                               first.cell_m[1] / millimetre, first.cell_m[2] / millimetre)},
          {"simulation", fmt::format("{} time steps in {:.0f} s, over all depths", steps, seconds)}};
}

nlohmann::ordered_json score_json(const ErrorScore& score_mm, nlohmann::ordered_json json = {}) {
  json["n"] = score_mm.n;
  json["rmse_mm"] = score_mm.rmse;
  json["bias_mm"] = score_mm.bias;
  json["p90_mm"] = score_mm.p90;
  return json;
}

nlohmann::ordered_json statistics_json(const ErrorStatistics& statistics) {
  auto json = score_json(statistics.score_mm,
                         {{"estimator", statistics.estimator}, {"protocol", statistics.protocol}});
  json["constant_guess"] = score_json(statistics.constant_guess_mm);
  for (const DepthScore& depth : statistics.by_depth) {
    json["by_depth"].push_back(score_json(depth.score_mm, {{"depth_mm", depth.depth_mm}}));
  }
  json["all_errors"] = fits_json(statistics.all, false);
  if (statistics.tested) {
    json["independent_errors"] = fits_json(*statistics.tested, true);
  } else {
    json["independent_errors"] = nullptr;
    json["untested_because"] = statistics.untested_because;
  }
  return json;
}

nlohmann::ordered_json summary_json(const StudyReport& report) {
  nlohmann::ordered_json json{{"format_version", summary_format_version},
                              {"version", program_version()},
                              {"body", report.body_name},
                              {"noise", report.noise},
                              {"coarse_cells", report.coarse_cells},
                              {"constant_guess_mm", report.constant_guess_m / millimetre},
                              {"best", nullptr},
                              {"skipped", nlohmann::ordered_json::array()},
                              {"ranging", nlohmann::ordered_json::array()}};
  if (const ErrorStatistics* best = best_estimator(report.statistics)) {
    json["best"] = score_json(best->score_mm, {{"estimator", best->estimator}, {"protocol", best->protocol}});
    if (!best->all.fits.empty())
      json["best"]["family"] = info(best->all.fits.front().distribution.family).name;
  }
  for (const SkippedProtocol& skipped : report.skipped) {
    json["skipped"].push_back({{"protocol", skipped.protocol}, {"reason", skipped.reason}});
  }
  for (const ErrorStatistics& statistics : report.statistics)
    json["ranging"].push_back(statistics_json(statistics));
  return json;
}

}  // namespace

void check_report_tools() { check_gnuplot(); }

ReportOutcome write_report(const std::filesystem::path& dir, const Estimates& estimates,
                           std::span<const SimulatedRun> runs, const Pulse& pulse,
                           const std::string& case_text, const ReportSettings& settings) {
  const StudyReport report{
      .body_name = runs.front().body_name,
      .set_up = set_up_view(runs),
      .noise = estimates.diagnostics.noise,
      .coarse_cells = std::ranges::any_of(runs, &SimulatedRun::coarse_cells),
      .constant_guess_m = estimates.diagnostics.constant_guess_m,
      .statistics = error_statistics(estimates, {.resamples = settings.resamples, .seed = settings.seed},
                                     settings.tested_errors),
      .skipped = estimates.diagnostics.skipped,
      .facts = study_facts(runs, pulse),
      .case_text = case_text};
  ReportOutcome outcome{report_text(report), result_json_text(summary_json(report))};
  write_file(dir / "summary.json", outcome.json);
  write_report_page(dir, report);
  return outcome;
}

}  // namespace endorange
