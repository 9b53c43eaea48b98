#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace endorange {

struct TableLine;
struct TableHeader;

inline constexpr std::uintmax_t max_table_bytes = 1'000'000'000;

/// A text table with a header, as people and spreadsheets save it: cells parted by commas, semicolons,
/// tabs, bars or spaces; decimal points or commas; quotes; a title, comment lines (#, %) and empty rows.
/// Column names match whatever their letter case, and spaces, hyphens and underscores count as alike.
/// Everything here throws InputError, with the file and line as the place.
class Table {
 public:
  /// The header is the first line that names all of `wanted` (at least one name), and lines above it are
  /// titles. Only these columns and those of `optional` that exist are kept.
  Table(const std::filesystem::path& file, const std::vector<std::string>& wanted,
        const std::vector<std::string>& optional = {});

  [[nodiscard]] std::size_t rows() const { return lines_.size(); }
  [[nodiscard]] bool has(std::string_view column) const;

  /// Every row's value. An empty, non-numeric, non-finite or ambiguous cell is an error.
  [[nodiscard]] std::vector<double> numbers(std::string_view column) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view column) const;

  /// "FILE:LINE", for the caller's own faults.
  [[nodiscard]] std::string place(std::size_t row) const;

  /// A sentence for each kind of line that was not read as a row, such as a title.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  /// Where a cell lies in `text_`.
  struct Cell {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  struct Column {
    std::string name;
    std::size_t position = 0;
    std::vector<Cell> cells{};
  };

  void read_rows(const TableHeader& header);
  void keep_row(const TableLine& record);
  [[nodiscard]] const Column& find(std::string_view column) const;
  [[nodiscard]] std::string_view text_of(const Cell& cell) const;

  std::string file_;
  std::string text_;
  char separator_ = ',';
  std::vector<Column> columns_;
  std::vector<std::uint32_t> lines_;
  std::vector<std::string> notes_;
};

/// `text` as one cell of a CSV file: quoted if need be, and never taken for a formula by a spreadsheet.
/// Table::texts gives the original back.
[[nodiscard]] std::string csv_text(std::string_view text);

}  // namespace endorange
