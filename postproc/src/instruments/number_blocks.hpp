#pragma once

// What all instruments' text exports share: rows with numbers in the same columns, and settings and
// labels above or beside them.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "instruments/column_label.hpp"

namespace endorange {

struct ExportedColumn {
  std::string name;  ///< For messages: its label in quotes, or its number.
  ColumnLabel label;
  std::vector<double> values{};
};

struct NumberBlock {
  std::string file;
  std::vector<ExportedColumn> columns{};
  std::vector<std::uint32_t> lines{};  ///< Of each row.
  /// The lines above the rows, and the other cells of the first rows.
  std::vector<std::vector<std::string>> settings{};

  [[nodiscard]] std::string place(std::size_t row = 0) const;
};

/// At least one block; several if the labels are repeated, as for an analyser's channels.
/// Throws InputError if there is none, or if something else interrupts the rows.
[[nodiscard]] std::vector<NumberBlock> find_number_blocks(std::string_view text, const std::string& file);

}  // namespace endorange
