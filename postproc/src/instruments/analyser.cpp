#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/text.hpp"
#include "instruments/exported_traces.hpp"

namespace endorange {
namespace {

/// The two columns of one S-parameter.
struct ColumnPair {
  std::optional<PortPair> ports{};
  const ExportedTrace* first = nullptr;   ///< The real part or the magnitude.
  const ExportedTrace* second = nullptr;  ///< The imaginary part or the angle.

  [[nodiscard]] bool is_whole() const { return first != nullptr && second != nullptr; }
  [[nodiscard]] const ExportedTrace& any() const { return first == nullptr ? *second : *first; }
};

bool is_angle(ValuePart part) {
  return part == ValuePart::degrees || part == ValuePart::radians || part == ValuePart::angle;
}

/// A column joins the latest pair that lacks it, unless they name different parameters.
std::vector<ColumnPair> column_pairs(const std::vector<ExportedTrace>& traces) {
  std::vector<ColumnPair> pairs;
  for (const ExportedTrace& trace : traces) {
    const ColumnLabel& label = trace.values->label;
    const bool unknown = label.part == ValuePart::none;
    const bool second = unknown || label.part == ValuePart::imaginary || is_angle(label.part);
    const auto open = std::find_if(pairs.rbegin(), pairs.rend(), [&](const ColumnPair& pair) {
      return (second ? pair.second : pair.first) == nullptr &&
             (label.ports ? pair.ports == label.ports : &pair == &pairs.back());
    });
    if (open != pairs.rend()) {
      (second ? open->second : open->first) = &trace;
    } else {
      ColumnPair& pair = pairs.emplace_back(ColumnPair{.ports = label.ports});
      (second && !unknown ? pair.second : pair.first) = &trace;
    }
  }
  return pairs;
}

/// Where the columns name no parameters, a line above may list one for each pair.
void name_by_settings(std::vector<ColumnPair>& pairs) {
  if (std::ranges::any_of(pairs, [](const ColumnPair& pair) { return pair.ports.has_value(); })) return;
  for (const std::vector<std::string>& row : pairs.front().any().block->settings) {
    std::vector<PortPair> listed;
    for (const std::string& cell : row) {
      if (const auto ports = read_label(cell).ports) listed.push_back(*ports);
    }
    for (std::size_t i = 0; i < pairs.size() && listed.size() == pairs.size(); ++i)
      pairs[i].ports = listed[i];
  }
}

/// S21, S31...; or else S12, S13..., which equal them; or else the only transmission that there is.
std::vector<ColumnPair> transmissions(std::vector<ColumnPair> pairs) {
  name_by_settings(pairs);
  if (std::ranges::none_of(pairs, [](const ColumnPair& pair) { return pair.ports.has_value(); }))
    return pairs;
  std::ranges::stable_sort(pairs, {}, [](const ColumnPair& pair) { return !pair.is_whole(); });
  std::vector<ColumnPair> from_first, to_first, all;
  std::vector<std::string> names;
  for (const ColumnPair& pair : pairs) {
    if (!pair.ports) continue;
    names.push_back(fmt::format("S{}{}", pair.ports->to, pair.ports->from));
    const auto is_same = [&](const ColumnPair& each) {  // In another format.
      return each.ports == pair.ports && each.any().block == pair.any().block;
    };
    if (pair.ports->to == pair.ports->from || std::ranges::any_of(all, is_same)) continue;
    all.push_back(pair);
    if (pair.ports->from == 1) from_first.push_back(pair);
    if (pair.ports->to == 1) to_first.push_back(pair);
  }
  std::vector<ColumnPair>& chosen = from_first.empty() ? to_first : from_first;
  std::ranges::stable_sort(chosen, {}, [](const ColumnPair& pair) { return *pair.ports; });
  if (!chosen.empty()) return chosen;
  if (all.size() == 1) return all;
  throw InputError(pairs.front().any().block->place(),
                   fmt::format("it has {}, and no transmission from port 1", fmt::join(names, ", ")),
                   "export S21, S31..., with the implant at port 1");
}

/// A delay turns the phase, so it wraps, and the jump shows its unit.
ValuePart angle_unit_by_values(const std::vector<double>& values) {
  double jump = 0, largest = 0;
  for (std::size_t n = 0; n < values.size(); ++n) {
    largest = std::max(largest, std::abs(values[n]));
    if (n > 0) jump = std::max(jump, std::abs(values[n] - values[n - 1]));
  }
  if (jump > 4 * pi) return ValuePart::degrees;
  return jump > pi && largest <= 2.001 * pi ? ValuePart::radians : ValuePart::angle;
}

ValuePart magnitude_unit_by_values(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  if (least < 0) return ValuePart::decibels;
  return most <= 1 ? ValuePart::linear : ValuePart::magnitude;
}

/// As the phase turns, real and imaginary parts swing about zero alike.
bool swing_alike(const std::vector<double>& first, const std::vector<double>& second) {
  const auto [low_1, high_1] = std::ranges::minmax(first);
  const auto [low_2, high_2] = std::ranges::minmax(second);
  const double ratio = (high_1 - low_1) / (high_2 - low_2);
  return low_1 < 0 && low_2 < 0 && high_1 > 0 && high_2 > 0 && ratio > 0.25 && ratio < 4 &&
         angle_unit_by_values(second) == ValuePart::angle;
}

/// What the labels leave open, the values must settle.
std::pair<ValuePart, ValuePart> parts_of(const ColumnPair& pair) {
  using enum ValuePart;
  const std::string place = pair.any().block->place();
  const auto is_zero = [](double value) { return value == 0; };
  if (!pair.is_whole() || (pair.second->values->label.part == none &&
                           std::ranges::all_of(pair.second->values->values, is_zero))) {
    throw InputError(place, pair.any().values->name + " is only half of a complex value",
                     "export magnitude and phase, or real and imaginary parts, or a Touchstone file");
  }
  const ExportedColumn &left = *pair.first->values, &right = *pair.second->values;
  ValuePart first = left.label.part, second = right.label.part;
  if (first == none && second == none && swing_alike(left.values, right.values)) first = real;
  if (first == real && (second == none || second == imaginary)) return {real, imaginary};
  if (first == none || first == magnitude) first = magnitude_unit_by_values(left.values);
  if (second == none || second == angle) second = angle_unit_by_values(right.values);
  if ((first == decibels || first == linear) && (second == degrees || second == radians))
    return {first, second};
  throw InputError(place,
                   fmt::format("neither their labels nor their values show the format of {} and {}",
                               left.name, right.name),
                   "label them \"S21 (dB)\" or \"S21 (lin)\" and \"S21 (deg)\" or \"S21 (rad)\", "
                   "or \"S21 (real)\" and \"S21 (imag)\"");
}

double frequency_unit_hz(const ExportedTrace& trace) {
  if (trace.axis == nullptr) {
    throw InputError(trace.block->place(), trace.values->name + " has no rising frequencies to its left",
                     "export them too, in order and without thousands separators");
  }
  if (trace.axis->label.unit == Dimension::frequency) return trace.axis->label.unit_in_si;
  for (const std::vector<std::string>& row : trace.block->settings) {
    const std::string text = fmt::format("{}", fmt::join(row, " "));
    const ColumnLabel label = read_label(text);
    if (label.unit == Dimension::frequency && folded(text).find("unit") != std::string::npos)
      return label.unit_in_si;
  }
  if (trace.axis->values.back() > least_sweep_hz) return 1;
  throw InputError(trace.block->place(),
                   fmt::format("the frequencies in {} start at {:g}, in no stated unit", trace.axis->name,
                               trace.axis->values.front()),
                   "label the column with its unit, such as \"Frequency (GHz)\"");
}

SweptChannel swept_channel(const ColumnPair& pair) {
  const double unit_hz = frequency_unit_hz(pair.any());
  const auto [first, second] = parts_of(pair);
  const ExportedTrace& trace = *pair.first;
  if (pair.second->axis == nullptr || pair.second->axis->values != trace.axis->values) {
    throw InputError(
        trace.block->place(),
        fmt::format("{} and {} are at different frequencies", trace.values->name, pair.second->values->name),
        "export both from one sweep");
  }
  SweptChannel channel;
  for (std::size_t row = 0; row < trace.axis->values.size(); ++row) {
    const double hz = trace.axis->values[row] * unit_hz, a = trace.values->values[row],
                 b = pair.second->values->values[row];
    if (row > 0 && hz < channel.frequencies_hz.back())
      throw InputError(trace.block->place(row), "the frequencies do not rise", "export one sweep, in order");
    if (row > 0 && hz == channel.frequencies_hz.back()) continue;  // Where two segments of a sweep meet.
    const double size =
        first == ValuePart::decibels ? std::pow(10, (trace.values->label.loss ? -std::abs(a) : a) / 20) : a;
    channel.frequencies_hz.push_back(hz);
    channel.s21.push_back(first == ValuePart::real
                              ? Complex(a, b)
                              : size * std::polar(1.0, second == ValuePart::degrees ? b * degree : b));
  }
  return channel;
}

}  // namespace

std::vector<SweptChannel> analyser_channels(const std::vector<ExportedTrace>& traces) {
  const std::vector<ColumnPair> pairs = transmissions(column_pairs(traces));
  std::vector<SweptChannel> channels(pairs.size());
  std::ranges::transform(pairs, channels.begin(), swept_channel);
  return channels;
}

}  // namespace endorange
