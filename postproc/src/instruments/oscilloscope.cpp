#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "endorange/support/errors.hpp"
#include "endorange/support/table_cells.hpp"
#include "endorange/support/text.hpp"
#include "instruments/exported_traces.hpp"

namespace endorange {
namespace {

/// A name and what goes with it: after "=" or ":", in the cells to its right, or else in the cell below.
struct StatedSetting {
  std::string name;
  std::string value;
};

std::vector<StatedSetting> stated_settings(const NumberBlock& block) {
  const auto cell = [&](std::size_t row, std::size_t column) {
    return row < block.settings.size() && column < block.settings[row].size() ? block.settings[row][column]
                                                                              : "";
  };
  std::vector<StatedSetting> settings;
  for (std::size_t row = 0; row < block.settings.size(); ++row) {
    for (std::size_t column = 0; column < block.settings[row].size(); ++column) {
      const std::string text = cell(row, column);
      const std::size_t mark = std::min(text.find_first_of("=:"), text.size());
      const std::size_t bracket = std::min(text.find_first_of("(["), mark);
      const std::string name = bare_letters(text.substr(0, bracket));
      const std::string unit = std::string(" ").append(text, bracket, mark - bracket);
      if (mark + 1 < text.size()) settings.push_back({name, text.substr(mark + 1) + unit});
      settings.push_back({name, cell(row, column + 1) + unit + " " + cell(row, column + 2)});
      settings.push_back({name, cell(row + (cell(row + 1, column).empty() ? 2 : 1), column) + unit});
    }
  }
  return settings;
}

/// Of "2.5e-11", "25 ps" or "40GSa/s", in SI units.
std::optional<double> stated_quantity(std::string_view text, bool is_rate) {
  text = trimmed(text);
  const std::size_t end = std::min(text.find_first_not_of("0123456789+-.,eE"), text.size());
  const std::optional<double> number = cell_number(text.substr(0, end));
  if (!number) return std::nullopt;
  std::string unit = folded(text.substr(end));
  if (const std::size_t at = unit.find("s/s"); is_rate && at != std::string::npos) unit.replace(at, 3, "hz");
  const ColumnLabel label = read_label(unit);
  return *number * (label.unit == (is_rate ? Dimension::frequency : Dimension::time) ? label.unit_in_si : 1);
}

/// The first of `names` that has a number.
std::optional<double> stated_number(const std::vector<StatedSetting>& settings,
                                    std::initializer_list<std::string_view> names, bool is_rate = false) {
  for (const std::string_view name : names) {
    for (const StatedSetting& setting : settings) {
      if (setting.name != name) continue;
      if (const auto number = stated_quantity(setting.value, is_rate)) return number;
    }
  }
  return std::nullopt;
}

/// The label's unit, or else that of a setting.
double unit_of(const ExportedColumn& column, const std::vector<StatedSetting>& settings,
               Dimension dimension) {
  if (column.label.unit == dimension) return column.label.unit_in_si;
  for (const StatedSetting& setting : settings) {
    if (!setting.name.ends_with("unit") && !setting.name.ends_with("units")) continue;
    if (const ColumnLabel label = read_label(setting.value); label.unit == dimension) return label.unit_in_si;
  }
  return 1;
}

void check_has_samples(std::size_t samples, const std::string& place) {
  constexpr std::size_t fewest_samples = 16;
  if (samples >= fewest_samples) return;
  throw InputError(place, fmt::format("it has only {} samples", samples), "give a record of the whole pulse");
}

TimedChannel timed_by_settings(const ExportedTrace& trace, const std::vector<StatedSetting>& settings) {
  std::optional<double> step_s = stated_number(
      settings, {"xincrement", "xincr", "xinc", "tinc", "increment", "sampleinterval", "samplinginterval",
                 "sampleperiod", "samplingperiod", "timeinterval", "timestep", "deltat", "deltax", "dt",
                 "hresolution", "signalresolution", "xstep", "interval", "step"});
  const auto rate_hz = stated_number(settings, {"samplerate", "samplingrate", "samplingfrequency"}, true);
  if (!step_s && rate_hz) step_s = 1 / *rate_hz;
  if (!step_s || !(*step_s > 0) || !std::isfinite(*step_s)) {
    throw InputError(trace.block->place(),
                     fmt::format("{} has no rising times or frequencies to its left, and no step is stated",
                                 trace.values->name),
                     "export the times too, or add a first line such as \"Sample Interval,2.5e-11\"; "
                     "decimal commas need semicolons or tabs between the cells");
  }
  check_has_samples(trace.values->values.size(), trace.block->place());
  const double trigger = stated_number(settings, {"zeroindex", "triggerpoint", "triggerindex"}).value_or(0);
  const double start_s = stated_number(settings, {"xorigin", "xorg", "xzero", "xstart", "t0", "x0", "tstart",
                                                  "starttime", "hoffset", "start"})
                             .value_or(-trigger * *step_s);
  const double first = trace.counter == nullptr ? 0 : trace.counter->values.front();
  return {start_s + first * *step_s, *step_s, {}};
}

TimedChannel timed_by_axis(const ExportedTrace& trace, const std::vector<StatedSetting>& settings) {
  std::vector<double> times_s = trace.axis->values;
  const double unit_s = unit_of(*trace.axis, settings, Dimension::time);
  for (double& time : times_s) time *= unit_s;
  return {
      times_s.front(), even_interval_s(times_s, [&](std::size_t n) { return trace.block->place(n); }), {}};
}

/// Beside numbered channels, other columns are such things as mathematics or a trigger.
void order_by_channel(std::vector<ExportedTrace>& traces) {
  const auto number = [](const ExportedTrace& trace) { return trace.values->label.channel.value_or(-1); };
  if (std::ranges::all_of(traces, [&](const ExportedTrace& trace) { return number(trace) < 0; })) return;
  std::erase_if(traces, [&](const ExportedTrace& trace) { return number(trace) < 0; });
  std::ranges::stable_sort(traces, {}, number);
  const auto twice = std::ranges::adjacent_find(traces, {}, number);
  if (twice == traces.end()) return;
  throw InputError(twice[1].block->place(),
                   fmt::format("two columns are channel {}: {} and {}", number(*twice), twice[0].values->name,
                               twice[1].values->name),
                   "keep one of them");
}

}  // namespace

double even_interval_s(const std::vector<double>& times_s,
                       const std::function<std::string(std::size_t)>& place) {
  constexpr double most_stray = 0.3;  // Of a step, for times that were printed with few digits.
  check_has_samples(times_s.size(), place(0));
  const double interval_s = (times_s.back() - times_s.front()) / static_cast<double>(times_s.size() - 1);
  bool even = true;
  std::size_t worst = 1;
  const auto jump_s = [&](std::size_t n) { return std::abs(times_s[n] - times_s[n - 1] - interval_s); };
  for (std::size_t n = 1; n < times_s.size(); ++n) {
    const double stray_s = times_s[n] - times_s.front() - static_cast<double>(n) * interval_s;
    even = even && std::abs(stray_s) < most_stray * interval_s;
    if (jump_s(n) > jump_s(worst)) worst = n;
  }
  if (even) return interval_s;
  throw InputError(
      place(worst),
      fmt::format("its times do not rise evenly: {:g} s follows {:g} s", times_s[worst], times_s[worst - 1]),
      "give every sample of one acquisition, in order, with enough digits in the times");
}

std::vector<TimedChannel> oscilloscope_channels(std::vector<ExportedTrace> traces) {
  order_by_channel(traces);
  std::vector<TimedChannel> channels;
  channels.reserve(traces.size());
  std::vector<StatedSetting> settings;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const ExportedTrace& trace = traces[i];
    if (const ValuePart part = trace.values->label.part; part != ValuePart::none && part != ValuePart::real) {
      throw InputError(trace.block->place(), trace.values->name + " is no voltage against time",
                       "export the waveform itself, or an analyser's sweep with its frequencies");
    }
    if (i == 0 || trace.block != traces[i - 1].block) settings = stated_settings(*trace.block);
    TimedChannel& channel = channels.emplace_back(trace.axis == nullptr ? timed_by_settings(trace, settings)
                                                                        : timed_by_axis(trace, settings));
    channel.samples = trace.values->values;
    const double unit_v = unit_of(*trace.values, settings, Dimension::voltage);
    for (double& sample : channel.samples) sample *= unit_v;
  }
  return channels;
}

}  // namespace endorange
