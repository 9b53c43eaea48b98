#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/report/figure.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

constexpr double seconds_per_ns = 1e-9;
constexpr int signal_steps = 600;

std::string permittivity_rows(const std::vector<PermittivityPoint>& points) {
  std::string rows = "depth_mm,permittivity\n";
  for (const PermittivityPoint& point : points) {
    rows += fmt::format("{:.9g},{:.7g}\n", point.depth_m / millimetre, point.permittivity);
  }
  return rows;
}

}  // namespace

Figure pulse_figure(const Pulse& pulse) {
  Figure figure = chart("pulse", "time from the pulse’s centre (ns)", "source (peak = 1)", 300);
  std::string rows = "time_ns,pulse,envelope\n";
  for (int step = 0; step <= signal_steps; ++step) {
    const double time_s = pulse.delay_s() * (2.0 * step / signal_steps - 1);
    rows += fmt::format("{:.6g},{:.6g},{:.6g}\n", time_s / seconds_per_ns, pulse.value(time_s),
                        pulse.envelope(time_s));
  }
  figure.add_commands("set autoscale xfix\nset yrange [-1.05:1.05]\nset key bottom right");
  figure.plot({fmt::format("{} using 1:2 with lines linewidth 1.8 {} title 'pulse'",
                           figure.data("waveform", rows), curve_style(0)),
               fmt::format("'' using 1:3 with lines linewidth 1.4 {} title 'envelope'", curve_style(1))});
  return figure;
}

Figure spectrum_figure(const Pulse& pulse) {
  Figure figure = chart("spectrum", "frequency (GHz)", "power (dB from its peak)", 300);
  const auto gaussian = [&](double offset_hz) {
    return std::exp(-2 * std::pow(pi * pulse.sigma_s() * offset_hz, 2));
  };
  const double high_hz = pulse.center_hz + 1.25 * pulse.bandwidth_hz;
  const double low_hz = std::max(pulse.center_hz - 1.25 * pulse.bandwidth_hz, high_hz / signal_steps);
  std::string rows = "frequency_ghz,power_db\n";
  for (int step = 0; step <= signal_steps; ++step) {
    const double frequency_hz = std::lerp(low_hz, high_hz, 1.0 * step / signal_steps);
    const double amplitude =
        gaussian(frequency_hz - pulse.center_hz) - gaussian(frequency_hz + pulse.center_hz);
    rows += fmt::format("{:.6g},{:.6g}\n", frequency_hz / gigahertz, 20 * std::log10(amplitude));
  }
  const std::string edges = fmt::format("frequency_ghz,power_db\n{:g},-10\n{:g},-10\n",
                                        pulse.band().low_hz / gigahertz, pulse.band().high_hz / gigahertz);
  figure.add_commands("set autoscale xfix\nset yrange [-60:3]\nset key bottom center");
  figure.plot(
      {fmt::format("{} using 1:2 with lines linewidth 1.8 {} notitle", figure.data("power", rows),
                   curve_style(0)),
       fmt::format(
           "{} using 1:2 with linespoints linewidth 1.4 pointtype 7 pointsize 0.6 {} title '-10 dB band'",
           figure.data("band", edges), curve_style(1))});
  return figure;
}

Figure trace_figure(const ExampleTrace& trace, std::string_view title) {
  const double peak = std::ranges::max(trace.poynting_w_per_m2);
  // A power of a thousand keeps the axis's numbers short.
  const int exponent = std::isnormal(peak) ? 3 * static_cast<int>(std::floor(std::log10(peak) / 3)) : 0;
  constexpr std::array<std::string_view, 7> prefixes{"", "m", "µ", "n", "p", "f", "a"};
  const int prefix = std::clamp<int>(-exponent / 3, 0, prefixes.size() - 1);
  Figure figure = chart("trace", "time from the sent pulse’s centre (ns)",
                        fmt::format("|E × H| ({}W/m²)", prefixes.at(prefix)));
  std::string samples = "time_ns,poynting_w_per_m2\n";
  for (std::size_t i = 0; i < trace.poynting_w_per_m2.size(); ++i) {
    samples += fmt::format("{:.6g},{:.6g}\n",
                           (trace.start_s + static_cast<double>(i) * trace.interval_s) / seconds_per_ns,
                           trace.poynting_w_per_m2[i]);
  }
  std::string paths = "delay_ns,amplitude_w_per_m2\n";
  for (const ChannelPath& path : trace.paths) {
    paths += fmt::format("{:.6g},{:.6g}\n", path.delay_s / seconds_per_ns, path.amplitude);
  }
  const std::string columns = fmt::format("using 1:($2*1e{})", 3 * prefix);
  figure.add_commands("set autoscale xfix\nset key top right\nset title " + gnuplot_text(title) +
                      " offset 0,-0.7");
  figure.plot(
      {fmt::format("{} {} with lines linewidth 1.2 {} title 'received'", figure.data("received", samples),
                   columns, curve_style(0)),
       fmt::format("{} {} with impulses linewidth 2.2 linecolor '#D55E00' notitle",
                   figure.data("paths", paths), columns),
       fmt::format("'' {} with points pointtype 7 pointsize 0.7 linecolor '#D55E00' title 'CLEAN’s paths'",
                   columns)});
  return figure;
}

Figure permittivity_figure(const PermittivityProfile& profile) {
  Figure figure = chart("permittivity", "implant depth (mm)", "mean relative permittivity");
  const std::string fit = profile.sine_terms == 0   ? "straight-line delay"
                          : profile.sine_terms == 1 ? "one sine"
                                                    : fmt::format("sum of {} sines", profile.sine_terms);
  figure.add_commands(
      "set key below horizontal height 1\nset offsets graph 0.03, graph 0.03, 0.1, 0.1\nset autoscale xfix");
  figure.plot(
      {fmt::format("{} using 1:2 with lines linewidth 1.8 {} title '{}'",
                   figure.data("fitted", permittivity_rows(profile.fitted)), curve_style(0), fit),
       figure.data("measured", permittivity_rows(profile.measured)) +
           " using 1:2 with points pointtype 7 pointsize 0.7 linecolor '#D55E00' title 'from the delay'"});
  return figure;
}

}  // namespace endorange
