#include "table/cell_numbers.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>
#include <string>

#include "endorange/support/table_records.hpp"

namespace endorange {
namespace {

/// Whether the top of a table has a number like 12,5, whose comma cannot part thousands.
bool shows_decimal_commas(std::string_view text, char separator) {
  constexpr std::size_t searched_bytes = 100'000;
  const auto shows = [](std::string_view cell) {
    const auto number = parse_cell_number(cell);
    return number && number->mark == ',' && !number->may_be_grouped;
  };
  TableLine record;
  for (TableLineReader reader(text, separator); reader.next(record);) {
    if (record.text.data() > text.data() + std::min(text.size(), searched_bytes)) break;
    if (!record.starts_with_comment_mark() && std::ranges::any_of(record.cells, shows)) return true;
  }
  return false;
}

}  // namespace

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

std::optional<double> cell_number(std::string_view cell) {
  const auto number = parse_cell_number(cell);
  return number ? std::optional(number->value) : std::nullopt;
}

bool has_thousands_separators(std::string_view cell) {
  std::string text(trimmed(inside_quotes(cell)));
  for (const char* space : {"\u00a0", "\u202f", "\u2019"}) boost::algorithm::replace_all(text, space, " ");
  const std::size_t first = text.find_first_of(",. '");
  if (first > 4) return false;
  const char mark = text[first];
  std::size_t groups = 0;
  for (std::size_t at = first; at + 3 < text.size() && text[at] == mark; at += 3, ++groups) text.erase(at, 1);
  const std::size_t digits_end = std::min(text.find_first_of(",."), text.size());
  return groups > 0 && digits_end == first + 3 * groups && parse_cell_number(text).has_value();
}

void DecimalMarks::add(const CellNumber& number, std::size_t row) {
  if (number.mark == 0) {
    whole_numbers_ = true;
    return;
  }
  auto& first = number.mark == ',' ? first_comma_ : first_point_;
  if (!first) first = row;
  all_may_be_grouped_ = all_may_be_grouped_ && number.may_be_grouped;
}

std::optional<DecimalMarks::Doubt> DecimalMarks::doubt(std::string_view text, char separator) const {
  const std::optional<std::size_t> later = std::max(first_comma_, first_point_);
  if (first_comma_ && first_point_) {
    return Doubt{*later, "has another decimal mark than the rows above",
                 "use points or commas throughout, and no thousands separators"};
  }
  if (!later || !all_may_be_grouped_) return std::nullopt;
  // Failing other signs, semicolons go with either convention.
  const bool either_mark = separator != ',' && shows_decimal_commas(text, separator)
                               ? first_point_.has_value()
                           : separator == ';' ? whole_numbers_
                                              : first_comma_.has_value();
  if (!either_mark) return std::nullopt;
  return Doubt{*later, "could have a decimal mark or a thousands separator",
               "save the table with commas between cells, decimal points and no thousands separators"};
}

}  // namespace endorange
