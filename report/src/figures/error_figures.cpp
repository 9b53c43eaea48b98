#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "endorange/report/figure.hpp"
#include "endorange/support/table.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

constexpr double least_mapped_mm = 1e-9;  // Zero has no place on a logarithmic scale.
constexpr std::string_view percent_label = "errors within it (%)";

std::string cdf_rows(const std::vector<CdfPoint>& curve, std::string_view label) {
  std::string rows = csv_text(label) + ",probability\n";
  for (const CdfPoint& point : curve) rows += fmt::format("{:.10g},{:.6g}\n", point.value, point.probability);
  return rows;
}

template <class Statistics>
Figure comparing_chart(const Compared<Statistics>& compared, std::string_view kind, std::string_view x_label,
                       std::string_view y_label) {
  Figure figure = chart(fmt::format("{}_{}", kind, compared.name), x_label, y_label, 400);
  figure.add_commands("set key below horizontal height 1\nset title " + gnuplot_text(compared.title) +
                      " offset 0,-0.7");
  constexpr std::size_t widest_key = 330;  // In letters times their size.
  std::size_t letters = 0;
  for (const auto& curve : compared.curves) letters = std::max(letters, curve.title.size());
  if (letters > 30)
    figure.add_commands(fmt::format("set key font ',{}'", std::max<std::size_t>(widest_key / letters, 4)));
  return figure;
}

template <class Statistics>
std::vector<std::string> cdf_curves(Figure& figure, const Compared<Statistics>& compared,
                                    std::string_view label) {
  std::vector<std::string> curves;
  for (const auto& curve : compared.curves) {
    curves.push_back(fmt::format("{} using 1:(100*$2) with lines linewidth 2 {} title {}",
                                 figure.data(curve.name, cdf_rows(curve.statistics->empirical_cdf, label)),
                                 curve_style(curves.size()), gnuplot_text(curve.title)));
  }
  figure.add_commands("set yrange [0:100]");
  return curves;
}

/// gnuplot refuses an empty range, and warns of one that it has to widen.
std::string range_command(char axis, double low, double high) {
  const double room = high > low ? 0 : std::max(std::abs(low), 1.0) / 10;
  return fmt::format("set {}range [{:.12g}:{:.12g}]", axis, low - room, high + room);
}

/// From halfway to the neighbour below to halfway to the one above.
std::pair<double, double> cell_edges(const std::set<double>& centres, double centre) {
  if (centres.size() == 1) return {centre - 0.5, centre + 0.5};
  const auto at = centres.find(centre);
  const double below = at == centres.begin() ? *std::next(at) - centre : centre - *std::prev(at);
  const double above = std::next(at) == centres.end() ? below : *std::next(at) - centre;
  return {centre - below / 2, centre + above / 2};
}

struct ShownFit {
  const FittedCurves* curves;
  std::string_view name;
  std::string style_and_title;
};

std::vector<ShownFit> shown_fits(const SampleStatistics& sample) {
  constexpr std::array papers_families{Family::gev, Family::lognormal, Family::weibull};
  std::vector<ShownFit> shown;
  for (std::size_t rank = 0; rank < sample.all.fits.size(); ++rank) {
    const Family family = sample.all.fits[rank].distribution.family;
    // A family keeps its style from figure to figure.
    const auto position = std::ranges::find(papers_families, family) - papers_families.begin();
    if (rank > 0 && position == std::ssize(papers_families)) continue;
    shown.push_back({&sample.curves[rank], info(family).name,
                     fmt::format("linewidth 1.6 {} title '{}{}'", curve_style(position), info(family).title,
                                 rank == 0 ? " (best)" : "")});
  }
  return shown;
}

Figure error_map_figure(const ErrorStatistics& statistics, double lowest_mm, double highest_mm) {
  Figure figure = chart(fmt::format("error_map_{}_{}", statistics.estimator, statistics.protocol),
                        "implant depth (mm)", "receiver height (mm)");
  std::set<double> depths_mm;
  std::set<double> heights_mm;
  for (const PlaceScore& place : statistics.by_place) {
    depths_mm.insert(place.depth_mm);
    heights_mm.insert(place.height_mm);
  }
  std::string rows = "depth_mm,height_mm,left_mm,right_mm,bottom_mm,top_mm,rmse_mm\n";
  for (const PlaceScore& place : statistics.by_place) {
    const auto [left, right] = cell_edges(depths_mm, place.depth_mm);
    const auto [bottom, top] = cell_edges(heights_mm, place.height_mm);
    rows += fmt::format("{:g},{:g},{:g},{:g},{:g},{:g},{:.7g}\n", place.depth_mm, place.height_mm, left,
                        right, bottom, top, std::max(place.rmse_mm, least_mapped_mm));
  }
  // A border in each cell's colour hides the seams.
  figure.add_commands(fmt::format(R"(set title {} offset 0,-0.7
{}
set logscale cb
set format cb '%g'
set cbrange [{:g}:{:g}]
set cblabel 'RMSE (mm)'
set style fill solid border
set rmargin at screen 0.78
set autoscale xfix
set autoscale yfix
unset grid)",
                                  gnuplot_text(estimator_title(statistics.estimator)), viridis_palette,
                                  lowest_mm, highest_mm));
  figure.plot({figure.data("rmse", rows) +
               " using 1:2:3:4:5:6:7 with boxxyerror linewidth 0.5 linecolor palette notitle"});
  return figure;
}

}  // namespace

Figure rmse_by_depth_figure(const Compared<ErrorStatistics>& compared) {
  constexpr std::size_t first_filled_marker = 5;
  Figure figure = comparing_chart(compared, "rmse_by_depth", "implant depth (mm)", "RMSE (mm)");
  std::vector<std::string> curves;
  std::set<double> depths_mm;
  double highest_mm = 1e-6;
  for (const auto& curve : compared.curves) {
    std::string rows = "depth_mm,rmse_mm\n";
    for (const DepthStatistics& depth : curve.statistics->by_depth) {
      rows += fmt::format("{:.9g},{:.7g}\n", depth.depth_mm, depth.score.rmse);
      depths_mm.insert(depth.depth_mm);
      highest_mm = std::max(highest_mm, depth.score.rmse);
    }
    curves.push_back(
        fmt::format("{} using 1:2 with linespoints linewidth 1.8 pointsize 0.7 {} pointtype {} title {}",
                    figure.data(curve.name, rows), curve_style(curves.size()),
                    first_filled_marker + 2 * curves.size(), gnuplot_text(curve.title)));
  }
  figure.add_commands(range_command('x', *depths_mm.begin() - 1, *depths_mm.rbegin() + 1));
  figure.add_commands(range_command('y', 0, 1.1 * highest_mm));
  figure.plot(curves);
  return figure;
}

Figure rmse_by_height_figure(const Compared<ErrorStatistics>& compared) {
  Figure figure = comparing_chart(compared, "rmse_by_height", "receiver height (mm)", "RMSE (mm)");
  std::vector<std::string> curves;
  double top_mm = 0;
  double highest_mm = 1e-6;
  for (const auto& curve : compared.curves) {
    std::string rows = "height_mm,rmse_mm\n";
    for (const HeightScore& height : curve.statistics->by_height) {
      rows += fmt::format("{:.9g},{:.7g}\n", height.height_mm, height.rmse_mm);
      top_mm = std::max(top_mm, height.height_mm);
      highest_mm = std::max(highest_mm, height.rmse_mm);
    }
    curves.push_back(fmt::format("{} using 1:2 with {} linewidth 1.6 {} title {}",
                                 figure.data(curve.name, rows),
                                 curve.statistics->by_height.size() > 12 ? "lines" : "linespoints",
                                 curve_style(curves.size()), gnuplot_text(curve.title)));
  }
  figure.add_commands(range_command('x', 0, top_mm + 1));
  figure.add_commands(range_command('y', 0, 1.1 * highest_mm));
  figure.plot(curves);
  return figure;
}

std::vector<Figure> error_map_figures(const Compared<ErrorStatistics>& compared) {
  double highest_mm = 1e-6;
  double lowest_mm = std::numeric_limits<double>::max();
  for (const auto& curve : compared.curves) {
    for (const PlaceScore& place : curve.statistics->by_place) {
      highest_mm = std::max(highest_mm, place.rmse_mm);
      lowest_mm = std::min(lowest_mm, place.rmse_mm);
    }
  }
  // On a linear scale, one estimator's outlier would leave the other maps blank.
  lowest_mm = std::clamp(lowest_mm, highest_mm / 1000, highest_mm / 100);
  std::vector<Figure> figures;
  for (const auto& curve : compared.curves) {
    if (!curve.statistics->by_place.empty())
      figures.push_back(error_map_figure(*curve.statistics, lowest_mm, highest_mm));
  }
  return figures;
}

Figure error_cdfs_figure(const Compared<ErrorStatistics>& compared, std::string_view kind, bool with_paper) {
  Figure figure = comparing_chart(compared, kind, absolute_error_label, percent_label);
  std::vector<std::string> curves = cdf_curves(figure, compared, absolute_error_label);
  double least_p90_mm = 1;
  double most_p90_mm = with_paper ? published_scores.front().p90_mm : 1e-4;
  for (const auto& curve : compared.curves) {
    least_p90_mm = std::min(least_p90_mm, std::max(curve.statistics->score.p90, 1e-4));
    most_p90_mm = std::max(most_p90_mm, curve.statistics->score.p90);
  }
  int marker = 4;  // An open square, then an open circle.
  for (const PublishedScore& score : published_scores) {
    if (!with_paper) break;
    curves.push_back(fmt::format(
        "{} using 1:(100*$2) with points pointtype {} linewidth 1.5 linecolor 'black' title 'paper: {} mm'",
        figure.data(fmt::format("paper_{}", score.estimator),
                    cdf_rows({{score.p90_mm, 0.9}}, absolute_error_label)),
        marker, score.p90_mm));
    marker += 2;
  }
  figure.add_commands("set logscale x\nset format x '%g'\n" +
                      range_command('x', least_p90_mm / 50, 3 * most_p90_mm));
  figure.plot(curves);
  return figure;
}

Figure group_cdfs_figure(const Compared<SampleStatistics>& compared, std::string_view label) {
  Figure figure = comparing_chart(compared, "all_groups", label, percent_label);
  figure.plot(cdf_curves(figure, compared, label));
  return figure;
}

Figure fits_figure(const SampleStatistics& sample, std::string_view name, std::string_view label) {
  Figure figure = chart(fmt::format("fits_{}", name), label, percent_label);
  std::vector<std::string> curves{
      figure.data("observed", cdf_rows(sample.empirical_cdf, label)) +
      " using 1:(100*$2) with steps linewidth 5 linecolor '#bbbbbb' title 'observed'"};
  for (const ShownFit& fit : shown_fits(sample)) {
    curves.push_back(fmt::format("{} using 1:(100*$2) with lines {}",
                                 figure.data(fit.name, cdf_rows(fit.curves->cdf, label)),
                                 fit.style_and_title));
  }
  const std::vector<CdfPoint>& widest = sample.curves.front().cdf;
  figure.add_commands("set key bottom right\nset yrange [0:100]");
  figure.add_commands(range_command('x', widest.front().value, widest.back().value));
  figure.plot(curves);
  return figure;
}

Figure quantiles_figure(const SampleStatistics& sample, std::string_view name, std::string_view label) {
  const std::string fitted_label = fmt::format("fitted {}", label);
  const std::string observed_label = fmt::format("observed {}", label);
  Figure figure = chart(fmt::format("qq_{}", name), fitted_label, observed_label);
  const std::vector<CdfPoint>& observed = sample.empirical_cdf;
  std::vector<std::string> curves{"x with lines linewidth 5 linecolor '#bbbbbb' title 'perfect fit'"};
  for (const ShownFit& fit : shown_fits(sample)) {
    std::string rows = fmt::format("{},{}\n", csv_text(fitted_label), csv_text(observed_label));
    for (std::size_t i = 0; i < observed.size(); ++i) {
      rows += fmt::format("{:.10g},{:.10g}\n", fit.curves->quantiles[i], observed[i].value);
    }
    curves.push_back(fmt::format("{} using 1:2 with {} {}", figure.data(fit.name, rows),
                                 observed.size() > 100 ? "lines" : "points pointsize 0.6",
                                 fit.style_and_title));
  }
  const double high = std::lerp(observed.front().value, observed.back().value, 1.05);
  const double lowest = observed.front().value;
  const double low = lowest > 0 && lowest < high / 10 ? 0 : lowest;
  for (const char axis : {'x', 'y'}) figure.add_commands(range_command(axis, low, high));
  figure.add_commands("set key top left");
  figure.plot(curves);
  return figure;
}

}  // namespace endorange
