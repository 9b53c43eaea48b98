#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace endorange {

struct TableHeader {
  char separator = ',';
  std::uint32_t line = 0;
  std::vector<std::string> names;  ///< Without the unnamed columns at the end.
};

/// What is left of a name without its letter case, spaces, hyphens and underscores.
[[nodiscard]] std::string name_key(std::string_view name);

/// Finds the line and the separator with which `text` names all `wanted` columns. Throws InputError.
[[nodiscard]] TableHeader find_table_header(std::string_view text, const std::vector<std::string>& wanted,
                                            const std::string& file);

/// Throws InputError if several columns answer to `name`.
[[nodiscard]] std::optional<std::size_t> column_position(const TableHeader& header, const std::string& name,
                                                         const std::string& file);

}  // namespace endorange
