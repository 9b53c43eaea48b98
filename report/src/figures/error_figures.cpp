#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "figures/figure.hpp"
#include "wording.hpp"

namespace endorange {
namespace {

constexpr int half_page_px = 440;
constexpr std::string_view light_grid = "set grid linetype 1 linecolor '#e4e4e4' linewidth 0.6";
constexpr std::string_view cdf_axes = R"(set xlabel 'absolute error (mm)'
set ylabel 'errors within it (%)'
set yrange [0:100])";

std::string cdf_rows(const std::vector<CdfPoint>& curve) {
  std::string rows = "absolute_error_mm,probability\n";
  for (const CdfPoint& point : curve)
    rows += fmt::format("{:.7g},{:.6g}\n", point.error_mm, point.probability);
  return rows;
}

Figure protocol_figure(std::string_view kind, const std::string& protocol) {
  Figure figure(fmt::format("{}_{}", kind, protocol), half_page_px, 400);
  figure.add_commands(light_grid);
  figure.add_commands("set key below horizontal height 1");
  figure.add_commands("set title " + gnuplot_text(protocol_title(protocol)));
  return figure;
}

}  // namespace

Figure rmse_figure(const StudyReport& report, const std::string& protocol) {
  Figure figure = protocol_figure("rmse_by_depth", protocol);
  std::vector<std::string> curves;
  constexpr std::size_t first_filled_marker = 5;
  double highest_mm = 1e-6;  // Of all protocols, so that their figures share one scale.
  for (const ErrorStatistics& each : report.statistics) {
    for (const DepthScore& depth : each.by_depth) highest_mm = std::max(highest_mm, depth.score_mm.rmse);
  }
  for (const ErrorStatistics* each : statistics_under(report, protocol)) {
    std::string rows = "depth_mm,rmse_mm\n";
    for (const DepthScore& depth : each->by_depth) {
      rows += fmt::format("{:.9g},{:.7g}\n", depth.depth_mm, depth.score_mm.rmse);
    }
    curves.push_back(
        fmt::format("{} using 1:2 with linespoints linewidth 1.8 pointsize 0.7 {} pointtype {} title {}",
                    figure.data(each->estimator, rows), curve_style(curves.size()),
                    first_filled_marker + 2 * curves.size(), gnuplot_text(estimator_title(each->estimator))));
  }
  const std::vector<DepthScore>& depths = statistics_under(report, protocol).front()->by_depth;
  figure.add_commands(fmt::format("set xlabel 'implant depth (mm)'\nset xrange [{:g}:{:g}]",
                                  depths.front().depth_mm - 1, depths.back().depth_mm + 1));
  figure.add_commands(fmt::format("set ylabel 'RMSE (mm)'\nset yrange [0:{:g}]", 1.1 * highest_mm));
  figure.plot(curves);
  return figure;
}

Figure comparison_figure(const StudyReport& report, const std::string& protocol) {
  Figure figure = protocol_figure("all_estimators", protocol);
  std::vector<std::string> curves;
  double least_p90_mm = 1;
  double most_p90_mm = published_scores.front().p90_mm;
  for (const ErrorStatistics* each : statistics_under(report, protocol)) {
    least_p90_mm = std::min(least_p90_mm, std::max(each->score_mm.p90, 1e-4));
    most_p90_mm = std::max(most_p90_mm, each->score_mm.p90);
    curves.push_back(fmt::format("{} using 1:(100*$2) with lines linewidth 2 {} title {}",
                                 figure.data(each->estimator, cdf_rows(each->empirical_cdf)),
                                 curve_style(curves.size()), gnuplot_text(estimator_title(each->estimator))));
  }
  int marker = 4;  // An open square, then an open circle.
  for (const PublishedScore& score : published_scores) {
    curves.push_back(fmt::format(
        "{} using 1:(100*$2) with points pointtype {} linewidth 1.5 linecolor 'black' title 'paper’s {}'",
        figure.data(fmt::format("paper_{}", score.estimator), cdf_rows({{score.p90_mm, 0.9}})), marker,
        estimator_title(score.estimator)));
    marker += 2;
  }
  figure.add_commands(cdf_axes);
  figure.add_commands(fmt::format("set logscale x\nset format x '%g'\nset xrange [{:g}:{:g}]",
                                  least_p90_mm / 50, 3 * most_p90_mm));
  figure.plot(curves);
  return figure;
}

Figure fits_figure(const ErrorStatistics& statistics) {
  constexpr std::array papers_families{Family::gev, Family::lognormal, Family::weibull};
  Figure figure(fmt::format("fits_{}_{}", statistics.estimator, statistics.protocol), 640, 290);
  std::vector<std::string> curves{
      fmt::format("{} using 1:(100*$2) with steps linewidth 5 linecolor '#bbbbbb' title 'observed'",
                  figure.data("observed", cdf_rows(statistics.empirical_cdf)))};
  for (std::size_t rank = 0; rank < statistics.all.fits.size(); ++rank) {
    const Family family = statistics.all.fits[rank].distribution.family;
    // A family keeps its style from figure to figure.
    const auto position = std::ranges::find(papers_families, family) - papers_families.begin();
    if (rank > 0 && position == std::ssize(papers_families)) continue;
    curves.push_back(fmt::format("{} using 1:(100*$2) with lines linewidth 1.6 {} title '{}{}'",
                                 figure.data(info(family).name, cdf_rows(statistics.fitted_cdfs[rank])),
                                 curve_style(position), info(family).title, rank == 0 ? " (best)" : ""));
  }
  const auto& widest =
      statistics.fitted_cdfs.empty() ? statistics.empirical_cdf : statistics.fitted_cdfs.front();
  figure.add_commands(light_grid);
  figure.add_commands(cdf_axes);
  figure.add_commands(
      fmt::format("set key bottom right\nset xrange [0:{:g}]", std::max(widest.back().error_mm, 1e-6)));
  figure.plot(curves);
  return figure;
}

}  // namespace endorange
