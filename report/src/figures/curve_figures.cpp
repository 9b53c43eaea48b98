#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/report/figure.hpp"
#include "endorange/support/constants.hpp"
#include "text/wording.hpp"

namespace endorange {
namespace {

Figure accuracy_figure(Figure figure, const AccuracyCurves& curves, const std::vector<AccuracyPoint>& points,
                       int x_column) {
  std::string rows = "snr_db,receivers,rmse_mm,p90_mm,bound_mm\n";
  double least_mm = 1, most_mm = 1;
  for (const AccuracyPoint& point : points) {
    rows += fmt::format("{:.5g},{},{:.7g},{:.7g},{:.7g}\n", point.snr_db, point.receivers,
                        point.rmse_m / millimetre, point.p90_m / millimetre, point.bound_m / millimetre);
    least_mm = std::min(least_mm, std::max(std::min(point.bound_m, point.rmse_m) / millimetre, 1e-6));
    most_mm = std::max(most_mm, point.p90_m / millimetre);
  }
  figure.add_commands(
      fmt::format("set key below horizontal height 1\nset title {} offset 0,-0.7\nset logscale y\nset format "
                  "y '%g'\nset yrange [{:g}:{:g}]",
                  gnuplot_text(estimator_title(curves.estimator) + ", " + protocol_title(curves.protocol)),
                  std::pow(10, std::floor(std::log10(least_mm))), 1.5 * most_mm));
  const std::string data = figure.data("points", rows);
  const auto curve = [&](int column, std::size_t style, std::string_view title) {
    return fmt::format(
        "{} using {}:{} with linespoints linewidth 1.8 pointsize 0.7 {} pointtype {} title '{}'", data,
        x_column, column, curve_style(style), 5 + 2 * style, title);
  };
  figure.plot({curve(3, 0, "RMSE"), curve(4, 1, "90 % within"), curve(5, 2, "Cramér-Rao bound")});
  return figure;
}

}  // namespace

std::vector<Figure> accuracy_figures(const AccuracyCurves& curves) {
  constexpr int height_px = 400;
  std::vector<Figure> figures{
      accuracy_figure(chart("accuracy_by_snr", "signal-to-noise ratio (dB)", "error (mm)", height_px), curves,
                      curves.by_snr, 1)};
  if (curves.by_receivers.size() < 2) return figures;
  Figure by_receivers = chart("accuracy_by_receivers", "receivers", "error (mm)", height_px);
  by_receivers.add_commands(
      fmt::format("set xtics 1\nset xrange [0.5:{}.5]", curves.by_receivers.back().receivers));
  figures.push_back(accuracy_figure(std::move(by_receivers), curves, curves.by_receivers, 2));
  return figures;
}

}  // namespace endorange
