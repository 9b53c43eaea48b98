#include "endorange/support/row_groups.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "endorange/support/table_cells.hpp"
#include "endorange/support/text.hpp"

namespace endorange {

std::string alike_key(const std::string& cell) {
  constexpr double largest_exact = 9e15;  // Longer serial numbers must stay apart.
  std::string key = folded(cell);
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  const auto number = cell_number(key);
  return number && std::abs(*number) < largest_exact ? fmt::format("{}", *number + 0.0) : key;
}

RowGroups group_cells(std::span<const std::string> cells) {
  RowGroups groups;
  std::unordered_map<std::string, std::uint32_t> by_spelling;
  std::unordered_map<std::string, std::uint32_t> by_key;
  for (const std::string& cell : cells) {
    const auto [spelling, is_new_spelling] = by_spelling.try_emplace(cell);
    if (is_new_spelling) {
      const auto [group, is_new] = by_key.try_emplace(alike_key(cell), groups.names.size());
      if (is_new) groups.names.push_back(cell);
      spelling->second = group->second;
    }
    groups.of_row.push_back(spelling->second);
  }
  return groups;
}

}  // namespace endorange
