#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "radio/radio_parts.hpp"

namespace endorange {
namespace {

/// The depth, if that tells the runs apart, and otherwise the name.
template <class Run>
std::vector<std::string> run_titles(const std::vector<const Run*>& runs) {
  std::vector<std::string> titles;
  titles.reserve(runs.size());
  for (const Run* run : runs) titles.push_back(fmt::format("{:.4g} mm", run->depth_m / millimetre));
  if (std::set(titles.begin(), titles.end()).size() == titles.size()) return titles;
  constexpr std::size_t longest = 56;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string name = runs[i]->name.substr(0, runs[i]->name.rfind(".h5"));
    titles[i] = name.size() <= longest ? name : fmt::format("...{}", name.substr(name.size() - longest));
  }
  return titles;
}

/// A curve for each run. `y_of(run, i)` is its value at x[i]. `scale` has further commands.
template <class Run, class Value>
Figure figure_of_runs(std::string_view name, std::string_view x_label, std::string_view y_label,
                      const std::vector<double>& x, const std::vector<const Run*>& runs, const Value& y_of,
                      std::string_view scale = "") {
  const std::vector<std::string> titles = run_titles(runs);
  const bool is_long =
      std::ranges::any_of(titles, [](const std::string& title) { return title.size() > 12; });
  const int key_rows = static_cast<int>(is_long ? runs.size() : (runs.size() + 2) / 3);
  Figure figure = chart(name, x_label, y_label, 310 + 18 * std::max(key_rows, 2));
  figure.add_commands(
      fmt::format("set key below {} height 0.6\nset autoscale xfix",
                  is_long ? fmt::format("vertical maxrows {} font ',11'", key_rows) : "horizontal"));
  std::vector<std::size_t> order(x.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::sort(order, {}, [&x](std::size_t i) { return x[i]; });
  std::string rows = fmt::format("{}", x_label);
  for (const Run* run : runs) rows += fmt::format(",{}", run->name);
  const double first_y = y_of(*runs.front(), 0);
  bool is_level = true;
  for (const std::size_t i : order) {
    rows += fmt::format("\n{:.9g}", x[i]);
    for (const Run* run : runs) {
      rows += fmt::format(",{:.7g}", y_of(*run, i));
      is_level = is_level && std::abs(y_of(*run, i) - first_y) < 1e-4;
    }
  }
  const std::string data = figure.data("curves", rows + "\n");
  // gnuplot warns of an axis without extent.
  if (is_level) figure.add_commands(fmt::format("set yrange [{:g}:{:g}]", first_y - 1, first_y + 1));
  figure.add_commands(scale);
  std::vector<std::string> curves;
  curves.reserve(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    curves.push_back(fmt::format("{} using 1:{} with lines linewidth 1.8 {} title {}", data, run + 2,
                                 curve_style(run), gnuplot_text(titles[run])));
  }
  figure.plot(curves);
  return figure;
}

std::vector<double> in_gigahertz(const FrequencyGrid& frequencies) {
  std::vector<double> values(frequencies.count);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = frequencies.at_hz(k) / gigahertz;
  return values;
}

Figure loss_by_depth_figure(const RadioReport& radio, const PathLossFit& fit) {
  Figure figure = chart("path_loss_by_depth", "implant depth (mm)", "path loss (dB against 1 m²)", 346);
  std::string rows = "depth_mm,path_loss_db\n";
  for (const RunChannel& run : radio.runs)
    rows += fmt::format("{:.9g},{:.7g}\n", run.depth_m / millimetre, run.channel.path_loss_db);
  const double reference_mm = radio.reference_depth_m / millimetre;
  figure.add_commands(
      "set key below horizontal height 0.6\nset autoscale xfix\nset offsets graph 0.03, graph 0.03, 0, 0");
  figure.plot(
      {figure.data("runs", rows) +
           " using 1:2 with points pointtype 7 pointsize 0.6 linecolor 'black' title 'simulated'",
       fmt::format("{:e} + 10 * {:e} * log10(x / {:e}) with lines linewidth 1.8 {} title 'log-distance'",
                   fit.log_distance.at_reference_db, fit.log_distance.slope, reference_mm, curve_style(0)),
       fmt::format("{:e} + {:e} * (x - {:e}) with lines linewidth 1.8 {} title 'linear'",
                   fit.linear.at_reference_db, fit.linear.slope * millimetre, reference_mm, curve_style(1))});
  return figure;
}

}  // namespace

std::vector<Figure> port_figures(const RadioReport& radio) {
  struct Drawn {
    std::string name;
    double depth_m;
    const ScatteringSweep* sweep;
  };
  std::vector<Drawn> drawn;
  for (const RunPorts& run : radio.ports) {
    if (run.sweep) drawn.push_back({run.name, run.depth_m, &*run.sweep});
  }
  std::vector<const Drawn*> runs, linked;
  for (const Drawn& run : drawn) {
    runs.push_back(&run);
    if (run.sweep->resistances_ohm.size() > 1) linked.push_back(&run);
  }
  // A scale that followed the data would make any ripple look like a match.
  constexpr std::string_view match_scale =
      "set yrange [-40:1]\nset arrow from graph 0, first -10 to graph 1, first -10 nohead linecolor "
      "'#444444' dashtype (4,3)";
  std::vector<Figure> figures;
  using Quantity = std::function<double(const ScatteringSweep&, std::size_t)>;
  const auto add = [&](const std::vector<const Drawn*>& of, const char* name, const char* label,
                       const Quantity& value, std::string_view scale = "") {
    if (of.empty()) return;
    figures.push_back(figure_of_runs(
        name, "frequency (GHz)", label, in_gigahertz(of[0]->sweep->frequencies), of,
        [&](const Drawn& run, std::size_t k) { return value(*run.sweep, k); }, scale));
  };
  const auto level_of = [](std::size_t to, std::size_t from) -> Quantity {
    return [=](const ScatteringSweep& sweep, std::size_t k) { return level_db(sweep.s[to][from][k]); };
  };
  add(runs, "s11", "S11 (dB)", level_of(0, 0), match_scale);
  add(
      runs, "accepted_power", "accepted power (%)",
      [](const ScatteringSweep& sweep, std::size_t k) { return 100 * (1 - std::norm(sweep.s[0][0][k])); },
      "set yrange [0:100]");
  add(runs, "resistance", "resistance (Ω)",
      [](const ScatteringSweep& sweep, std::size_t k) { return sweep.impedance_ohm(0, k).real(); });
  add(runs, "reactance", "reactance (Ω)",
      [](const ScatteringSweep& sweep, std::size_t k) { return sweep.impedance_ohm(0, k).imag(); });
  add(linked, "s21", "S21 (dB)", level_of(1, 0));
  add(linked, "s22", "S22 (dB)", level_of(1, 1), match_scale);
  return figures;
}

std::vector<Figure> path_loss_figures(const RadioReport& radio) {
  constexpr const char* loss_label = "path loss (dB against 1 m²)";
  std::vector<const RunChannel*> runs;
  for (const RunChannel& run : radio.runs) {
    if (std::isfinite(run.channel.path_loss_db) && !run.by_receiver.empty()) runs.push_back(&run);
  }
  std::vector<Figure> figures;
  if (runs.empty()) return figures;
  if (const auto& fit = radio.receivers[radio.chosen_receiver].fit)
    figures.push_back(loss_by_depth_figure(radio, *fit));
  figures.push_back(figure_of_runs(
      "path_loss_by_frequency", "frequency (GHz)", loss_label, in_gigahertz(radio.frequencies), runs,
      [](const RunChannel& run, std::size_t k) { return run.path_loss_by_frequency_db[k]; }));
  if (radio.heights < 2) return figures;
  std::vector<double> heights_mm(radio.heights);
  for (std::size_t i = 0; i < radio.heights; ++i) heights_mm[i] = radio.receivers[i].height_m / millimetre;
  constexpr const char* height_label = "height above the skin (mm)";
  figures.push_back(
      figure_of_runs("path_loss_by_height", height_label, loss_label, heights_mm, runs,
                     [](const RunChannel& run, std::size_t i) { return run.by_receiver[i].path_loss_db; }));
  figures.push_back(figure_of_runs(
      "delay_spread_by_height", height_label, "RMS delay spread (ps)", heights_mm, runs,
      [](const RunChannel& run, std::size_t i) { return run.by_receiver[i].delay_spread_s / picosecond; }));
  return figures;
}

}  // namespace endorange
