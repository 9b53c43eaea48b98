#include "table/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "endorange/support/table.hpp"

namespace endorange {
namespace {

/// A spreadsheet takes a cell that starts with one of these for a formula. The apostrophe is our guard.
constexpr std::string_view formula_starts = "=+-@\t\r'";

bool starts_like_formula(std::string_view text) {
  return !text.empty() && formula_starts.find(text.front()) != std::string_view::npos;
}

}  // namespace

bool has_header_width(const TableLine& record, const TableHeader& header) {
  return record.width() <= header.names.size() && record.cells.size() >= header.names.size();
}

bool is_comment(const TableLine& record, const TableHeader& header) {
  if (!record.starts_with_comment_mark()) return false;
  const bool mark_stands_alone = record.text.size() == 1 || record.text[1] == record.text[0] ||
                                 record.text[1] == ' ' || record.text[1] == '\t';
  return mark_stands_alone || !has_header_width(record, header);
}

bool labels_a_total(std::string_view cell) {
  constexpr std::array<std::string_view, 6> labels{"total", "totals", "grandtotal", "sum", "mean", "average"};
  std::string key = name_key(inside_quotes(cell));
  if (key.ends_with(':')) key.pop_back();
  return std::ranges::find(labels, key) != labels.end();
}

bool names_a_statistic(std::string_view cell) {
  constexpr std::array<std::string_view, 13> names{"avg", "median",    "std",      "stdev", "stddev",
                                                   "sd",  "deviation", "variance", "min",   "minimum",
                                                   "max", "maximum",   "count"};
  const std::vector<std::string> words = words_of(folded(inside_quotes(cell)), " \t_-.:()[]=");
  // "5 min" is a row's time.
  if (words.empty() || std::isdigit(static_cast<unsigned char>(words[0][0])) != 0) return false;
  return std::ranges::any_of(words, [&](const std::string& word) {
    return labels_a_total(word) || std::ranges::count(names, word) > 0;
  });
}

std::string cell_text(std::string_view cell) {
  std::string text(inside_quotes(cell));
  if (text.size() < cell.size()) boost::algorithm::replace_all(text, "\"\"", "\"");
  if (text.starts_with('\'') && starts_like_formula(std::string_view(text).substr(1))) text.erase(0, 1);
  return text;
}

std::string csv_text(std::string_view text) {
  std::string cell = fmt::format("{}{}", starts_like_formula(text) ? "'" : "", text);
  if (cell.find_first_of(",;\"\t\r\n#%") == std::string::npos && trimmed(cell) == cell) return cell;
  boost::algorithm::replace_all(cell, "\"", "\"\"");
  return fmt::format("\"{}\"", cell);
}

}  // namespace endorange
