#include "endorange/study/result_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>

#include "endorange/support/table.hpp"

namespace endorange {
namespace {

/// Nothing unless every cell is a number, or is empty and there is a value for that.
template <class Number>
std::optional<std::vector<Number>> result_numbers(const std::vector<std::string>& cells,
                                                  std::optional<Number> if_empty) {
  std::vector<Number> numbers(cells.size(), if_empty.value_or(0));
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].empty() && if_empty) continue;
    const char* end = cells[row].data() + cells[row].size();
    const auto result = std::from_chars(cells[row].data(), end, numbers[row]);
    if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  }
  return numbers;
}

/// A column's type must not depend on whether this study's depths happen to be whole, or its flags unset.
ResultColumn result_column(const std::string& name, std::vector<std::string> cells) {
  constexpr std::array counts{"fold", "line", "member", "n", "noise_draw", "receiver"};
  constexpr std::array names{"body", "estimator", "file", "flag", "group", "protocol", "run"};
  if (std::ranges::count(names, name) > 0) return {name, std::move(cells)};
  if (std::ranges::count(counts, name) > 0) {
    if (auto numbers = result_numbers<std::int64_t>(cells, std::nullopt)) return {name, std::move(*numbers)};
  }
  if (auto numbers = result_numbers<double>(cells, std::numeric_limits<double>::quiet_NaN())) {
    return {name, std::move(*numbers)};
  }
  return {name, std::move(cells)};
}

}  // namespace

std::vector<ResultColumn> read_result_table(const std::filesystem::path& file) {
  const Table table = Table::of_results(file);
  const std::vector<std::string>& names = table.names();
  std::vector<ResultColumn> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(result_column(name, table.texts(name)));
  return columns;
}

}  // namespace endorange
