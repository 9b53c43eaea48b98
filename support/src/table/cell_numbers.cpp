#include "table/cell_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "table/records.hpp"

namespace endorange {

std::optional<CellNumber> parse_cell_number(std::string_view cell) {
  constexpr std::string_view typeset_minus = "\u2212";
  std::string_view digits = trimmed(inside_quotes(cell));
  const bool negative = digits.starts_with('-') || digits.starts_with(typeset_minus);
  if (negative || digits.starts_with('+')) {
    digits.remove_prefix(digits.starts_with(typeset_minus) ? typeset_minus.size() : 1);
  }
  if (digits.empty() || digits.starts_with('-')) return std::nullopt;

  CellNumber number;
  std::string with_point;
  const auto* mark = std::ranges::find_if(digits, [](char letter) { return letter == '.' || letter == ','; });
  if (mark != digits.end()) {
    const auto at = static_cast<std::size_t>(mark - digits.begin());
    number.mark = *mark;
    number.may_be_grouped = at >= 1 && at <= 3 && digits.front() != '0' && digits.size() == at + 4 &&
                            digits.find_first_of("eE") == std::string_view::npos;
    if (number.mark == ',') digits = with_point.assign(digits).replace(at, 1, 1, '.');
  }
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, number.value);
  if (error != std::errc{} || end != last || !std::isfinite(number.value)) return std::nullopt;
  if (negative) number.value = -number.value;
  return number;
}

}  // namespace endorange
