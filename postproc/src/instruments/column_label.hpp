#pragma once

#include <compare>
#include <optional>
#include <string_view>

namespace endorange {

enum class Dimension { none, time, frequency, voltage };

/// What a column holds of a complex value. `magnitude` and `angle` leave the unit open.
enum class ValuePart { none, real, imaginary, decibels, linear, magnitude, degrees, radians, angle, other };

struct PortPair {
  int to = 0;
  int from = 0;

  friend auto operator<=>(const PortPair&, const PortPair&) = default;
};

/// What the words of a label such as "Time (ns)", "C2 in mV" or "re:Trc1_S21" say.
struct ColumnLabel {
  Dimension named = Dimension::none;  ///< By a word such as "time".
  Dimension unit = Dimension::none;
  double unit_in_si = 1;
  std::optional<int> channel{};
  std::optional<PortPair> ports{};
  ValuePart part = ValuePart::none;
  bool loss = false;  ///< Its decibels may count downwards.

  [[nodiscard]] Dimension dimension() const { return unit == Dimension::none ? named : unit; }
  /// As opposed to a unit alone.
  [[nodiscard]] bool has_name() const { return named != Dimension::none || channel || ports; }
};

[[nodiscard]] ColumnLabel read_label(std::string_view text);

}  // namespace endorange
