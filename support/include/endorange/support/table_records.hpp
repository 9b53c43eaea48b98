#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "endorange/support/table_cells.hpp"
#include "endorange/support/text.hpp"

namespace endorange {

/// The separator of a table with one column.
inline constexpr char no_separator = '\n';

/// One line of a table, or several if a quoted cell runs on.
struct TableLine {
  std::uint32_t line = 0;
  std::string_view text;
  std::vector<std::string_view> cells;  ///< Without spaces at their ends, but with their quotes.
  bool open_quote = false;

  /// The number of cells, less the empty ones at the end.
  [[nodiscard]] std::size_t width() const;
  /// Without content. A lone "" does not count: it is how a missing value is saved in a single column.
  [[nodiscard]] bool blank() const;
  [[nodiscard]] bool starts_with_comment_mark() const;
};

/// Splits text into records. The separator ' ' stands for any run of spaces and tabs.
class TableLineReader {
 public:
  TableLineReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// False at the end of the text.
  bool next(TableLine& record);
  void skip_lines(std::uint32_t count);

 private:
  void skip_padding();
  void end_line();
  std::string_view next_cell(bool& open_quote);

  std::string_view rest_;
  char separator_;
  std::uint32_t line_ = 1;
};

/// What lies between a cell's quotes, or the cell if it has none. Doubled quotes stay doubled.
[[nodiscard]] std::string_view inside_quotes(std::string_view cell);

/// Without its quotes, and without the guard that csv_text adds.
[[nodiscard]] std::string cell_text(std::string_view cell);

}  // namespace endorange
