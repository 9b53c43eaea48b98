#include <fmt/format.h>

#include <algorithm>

#include "endorange/report/page.hpp"
#include "endorange/support/constants.hpp"
#include "pages/monitor_sections.hpp"
#include "radio/radio_parts.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

constexpr const char* in_mm = " (mm)";
constexpr const char* scores_caption =
    "Scores. An error is the estimate minus the true depth; the percentiles are of its magnitude.";
constexpr const char* cdfs_caption =
    "Cumulative distributions of the absolute error. The marks are the paper's 90th percentiles, for CLEAN "
    "(square) and C-MLP (circle).";
constexpr const char* rmse_caption = "Root-mean-square error at each tested depth.";
constexpr const char* independence_of_errors =
    " Neighbouring receivers err alike, so a test uses only independent errors: a random receiver with fresh "
    "noise each.";

void explain_scores(Page& page, const std::vector<std::string>& protocols) {
  std::string text;
  for (const std::string& protocol : protocols) {
    text += fmt::format("Protocol “{}”: {} ", protocol_title(protocol), protocol_meaning(protocol));
  }
  page.paragraph(text);
  if (changes_anatomy(protocols.front())) {
    page.paragraph(
        "Across bodies or sites, ± gives the 95 % confidence interval from resampling whole ones, and a "
        "distribution is tested on one error from each. Those with depths of their own are pooled into five "
        "bands of depth.");
  }
  if (!changes_anatomy(protocols.back())) {
    page.paragraph(
        "± gives the 95 % confidence interval, from resampling whole noise draws. It covers the receiver's "
        "noise, for these depths and receivers and the "
        "estimator as trained. Such a score is for the body that the estimator was trained on; expect larger "
        "errors on another.");
  }
  page.paragraph(
      "The paper is Wireless Communications and Mobile Computing 2017, article 4313748. Its figures are for "
      "its own body, antenna and protocol.");
}

std::string body_caption(const SetUpView& set_up) {
  return fmt::format(
      "A slice through the implant, which is {:g} mm deep. Receivers and implants outside this plane are "
      "projected onto it.",
      set_up.slice_depth_m / millimetre);
}

void add_set_up(Page& page, const StudyReport& report) {
  page.heading("Body, antenna and signal");
  page.figure(body_figure(report.set_up, "body"), body_caption(report.set_up));
  page.panels({pulse_figure(report.pulse), spectrum_figure(report.pulse)},
              "The sent pulse and its spectrum.");
  std::vector<Figure> figures;
  std::string caption;
  if (const auto& trace = report.diagnostics.example; trace && !trace->poynting_w_per_m2.empty()) {
    figures.push_back(trace_figure(*trace));
    caption = fmt::format(
        "The trace {:g} mm above the skin from an implant {:g} mm deep, as the estimators see it, with its "
        "CLEAN profile. ",
        trace->height_m / millimetre, trace->depth_m / millimetre);
  }
  if (report.diagnostics.permittivity) {
    figures.push_back(permittivity_figure(*report.diagnostics.permittivity));
    caption +=
        "The mean permittivity above the implant that CLEAN's delay implies, and its fit to all depths; no "
        "score uses this fit.";
  }
  page.panels(figures, caption);
}

void add_accuracy(Page& page, const StudyReport& report) {
  const std::vector<std::string> protocols = protocols_of(report);

  std::vector<Figure> cdfs;
  std::vector<Figure> by_depth;
  std::vector<Figure> by_height;
  std::vector<Figure> maps;
  for (const std::string& protocol : protocols) {
    Compared<ErrorStatistics> estimators{protocol, protocol_title(protocol)};
    for (const ErrorStatistics* each : statistics_under(report, protocol)) {
      estimators.curves.push_back({each->estimator, estimator_title(each->estimator), each});
      if (!each->by_place.empty() && protocol == protocols.front()) maps.push_back(error_map_figure(*each));
    }
    cdfs.push_back(error_cdfs_figure(estimators, "all_estimators"));
    by_depth.push_back(rmse_by_depth_figure(estimators));
    std::erase_if(estimators.curves, [](const auto& curve) { return curve.statistics->by_height.empty(); });
    if (!estimators.curves.empty()) by_height.push_back(rmse_by_height_figure(estimators));
  }
  page.heading("Accuracy");
  page.table("scores", scores_table(report), scores_caption);
  explain_scores(page, protocols);
  page.table(
      "intervals", intervals_table(report),
      "The 90 % intervals. A flagged answer counts as not covered, and in the percentiles above as a miss.");
  page.panels(cdfs, cdfs_caption);
  page.panels(by_depth, rmse_caption);
  for (const std::string& protocol : protocols) {
    page.table("rmse_by_depth_" + protocol, rmse_by_depth_table(report, protocol),
               "RMSE by depth: " + protocol_title(protocol) + ".");
  }
  if (const auto& curves = report.diagnostics.curves) {
    page.panels(accuracy_figures(*curves),
                "Accuracy against the median signal-to-noise ratio at the first receiver, and against the "
                "number of receivers, taken from the axis outwards and upwards. "
                "The estimator is trained anew for each point, on one fold and more briefly than above. "
                "The Cramér-Rao bound is on the RMSE in a body that is known but for the depth, with the "
                "same noise, jitter, gain errors and clock offset.");
  }
  page.panels(by_height, "Root-mean-square error at each tested height.");
  page.panels(maps, fmt::format("Error against depth and height: {}. Each map has its own scale.",
                                protocol_title(protocols.front())));
  if (!report.other_path.empty()) {
    page.table("clean_paths", clean_paths_table(report),
               "CLEAN on the strongest path and on the first, each with its own calibration, on the same "
               "noise. They agree where it finds one path.");
  }
  page.table("training", training_table(report),
             "The networks' training, as means. The time is on one thread (GP's on all), with the search for "
             "the stopping point.");
}

void add_depths(Page& page, const ErrorStatistics& statistics, const std::string& name) {
  SampleRows depths{.heading = "depth (mm)", .unit = in_mm};
  for (const DepthStatistics& depth : statistics.by_depth) {
    depths.rows.push_back({fmt::format("{:g}", depth.depth_mm), &depth});
  }
  SampleRows with_all = depths;
  with_all.rows.push_back({"all", &statistics});
  page.fold("Scores, p-values and GEV parameters at each depth");
  page.table("scores_" + name, scores_table(with_all), "Scores.");
  add_test_tables(page, with_all, name);
  page.end_fold();
  page.fold("Every family at each depth");
  page.table("fits_by_depth_" + name, all_fits_table(depths),
             "Fits to each depth's independent errors, or to all where there are none.");
  page.end_fold();
}

void add_distributions(Page& page, const StudyReport& report) {
  page.heading("Error distributions");
  page.paragraph(std::string(method_of_fitting) + independence_of_errors);
  for (const std::string& protocol : protocols_of(report)) {
    for (const ErrorStatistics* each : statistics_under(report, protocol)) {
      const std::string name = each->estimator + "_" + protocol;
      page.subheading(estimator_title(each->estimator) + ", " + protocol_title(protocol));
      add_distribution(page, *each, name, absolute_error_label, in_mm);
      add_depths(page, *each, name);
    }
  }
}

void add_case(Page& page, const StudyReport& report) {
  page.facts(report.facts);
  page.paragraph("Save the case below as case.toml, and run “endorange run case.toml -o DIR”.");
  page.listing(report.case_text);
}

/// For each estimator under `protocol`, its errors in the studies, split if they are too many for a figure.
std::vector<Compared<ErrorStatistics>> studies_by_estimator(std::span<const StudyReport> studies,
                                                            const std::string& protocol) {
  std::vector<Compared<ErrorStatistics>> panels;
  for (std::size_t i = 0; i < studies.size(); ++i) {
    for (const ErrorStatistics* each : statistics_under(studies[i], protocol)) {
      std::string name = each->estimator + "_" + protocol;
      if (i >= most_curves) name += fmt::format("_{}", i / most_curves + 1);
      auto panel = std::ranges::find(panels, name, &Compared<ErrorStatistics>::name);
      if (panel == panels.end()) {
        panel =
            panels.insert(panel, {name, estimator_title(each->estimator) + ", " + protocol_title(protocol)});
      }
      panel->curves.push_back({fmt::format("{}_{}", i + 1, studies[i].name), studies[i].name, each});
    }
  }
  return panels;
}

void add_compared_protocol(Page& page, std::span<const StudyReport> studies, const std::string& protocol) {
  std::vector<Figure> cdfs;
  std::vector<Figure> by_depth;
  SampleRows samples{.heading = "estimator, study", .unit = in_mm};
  for (const Compared<ErrorStatistics>& compared : studies_by_estimator(studies, protocol)) {
    cdfs.push_back(error_cdfs_figure(compared, "all_studies"));
    by_depth.push_back(rmse_by_depth_figure(compared));
    for (const auto& curve : compared.curves) {
      samples.rows.push_back(
          {estimator_title(curve.statistics->estimator) + ", " + curve.title, curve.statistics});
    }
  }
  page.heading("Protocol: " + protocol_title(protocol));
  page.panels(cdfs, cdfs_caption);
  page.panels(by_depth, rmse_caption);
  add_test_tables(page, samples, protocol);
  page.fold("Every family");
  page.table("fits_" + protocol, all_fits_table(samples),
             "Fits to the independent errors, or to all where there are none.");
  page.end_fold();
}

}  // namespace

void write_report_page(const std::filesystem::path& dir, const StudyReport& report) {
  Page page(dir, "In-body ranging: " + report.body_name, answer_sentences(report), notice_sentences(report));
  add_set_up(page, report);
  add_radio(page, report.radio);
  if (!report.statistics.empty()) {
    add_accuracy(page, report);
    add_distributions(page, report);
  }
  add_monitor_sections(page, report.monitors);
  page.heading("Reproducing this study");
  add_case(page, report);
  page.write();
}

void write_report_page(const std::filesystem::path& dir, std::span<const StudyReport> studies) {
  Page page(dir, "In-body ranging: studies compared", answer_sentences(studies), notice_sentences(studies));
  const std::vector<std::string> protocols = protocols_of(studies);
  if (!protocols.empty()) {
    page.heading("Accuracy");
    page.table("scores", scores_table(studies), scores_caption);
    explain_scores(page, protocols);
    page.paragraph(std::string(method_of_fitting) + independence_of_errors);
  }
  for (const std::string& protocol : protocols) add_compared_protocol(page, studies, protocol);
  add_radio(page, studies);
  add_monitor_sections(page, studies);
  page.heading("Reproducing these studies");
  for (std::size_t i = 0; i < studies.size(); ++i) {
    page.subheading(studies[i].name);
    page.figure(body_figure(studies[i].set_up, fmt::format("body_{}_{}", i + 1, studies[i].name)),
                body_caption(studies[i].set_up));
    add_case(page, studies[i]);
  }
  page.write();
}

}  // namespace endorange
