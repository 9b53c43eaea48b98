#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace endorange {

inline constexpr std::uintmax_t max_table_bytes = 1'000'000'000;

/// A line that was not read as a row.
struct SkippedLine {
  std::int64_t line = 0;
  std::string reason;    ///< Goes on from "3 lines".
  bool damaged = false;  ///< As opposed to a title, a comment, a footer or a missing value.
};

/// A text table with a header, as people, spreadsheets and instruments save it: cells parted by commas,
/// semicolons, tabs, bars or spaces; decimal points or commas; quotes; a title, a footer, comment lines (#,
/// %) and empty rows. Column names match whatever their letter case, and spaces, hyphens and underscores
/// count as alike. Everything here throws InputError, with the file and line as the place.
class Table {
 public:
  /// The header is the first line that names all of `wanted` (at least one name), and lines above it are
  /// titles. Only these columns and those of `optional` that exist are kept. A damaged line is an error.
  Table(const std::filesystem::path& file, const std::vector<std::string>& wanted,
        const std::vector<std::string>& optional = {});

  /// All columns of an instrument's log, whose damaged lines are only listed. The header is the line that
  /// names most of `expected`. If `text` is a header and a later part of its stream, `lines_left_out` lay
  /// between them, and there is no footer.
  [[nodiscard]] static Table of_log(std::string file, std::string text,
                                    const std::vector<std::string>& expected,
                                    std::optional<std::int64_t> lines_left_out = {});

  /// All columns of a CSV file that the program wrote, with no guessing: the first line is the header, which
  /// must name `wanted`, and every other is a row.
  [[nodiscard]] static Table of_results(const std::filesystem::path& file,
                                        const std::vector<std::string>& wanted = {});

  /// Of all columns. None if the text is blank.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::uint32_t header_line() const { return header_line_; }
  [[nodiscard]] std::size_t rows() const { return lines_.size(); }
  [[nodiscard]] const std::vector<std::int64_t>& row_lines() const { return lines_; }
  /// "FILE:LINE", for the caller's own faults.
  [[nodiscard]] std::string place(std::size_t row) const;

  /// Its position. Throws InputError if several columns answer to `name`.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return column(name).has_value(); }

  /// Every row's value. An empty, non-numeric, non-finite or ambiguous cell is an error.
  [[nodiscard]] std::vector<double> numbers(std::string_view name) const;
  /// Only an ambiguous cell is an error.
  [[nodiscard]] std::vector<double> numbers_or_nan(std::size_t column) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  /// Without spaces at its ends.
  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;

  [[nodiscard]] const std::vector<SkippedLine>& skipped() const { return skipped_; }
  /// A sentence for each kind of those.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  /// Where a cell lies in `text_`.
  struct Cell {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  class RowReader;

  Table() = default;
  [[nodiscard]] std::size_t kept_column(std::string_view name) const;
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const;
  [[nodiscard]] std::vector<double> parse_numbers(std::size_t column, std::string_view name,
                                                  bool may_lack) const;

  std::string file_;
  std::string text_;
  char separator_ = ',';
  std::uint32_t header_line_ = 0;
  std::vector<std::string> names_;
  std::vector<std::vector<Cell>> cells_;  ///< By position. Empty for a column that is not kept.
  std::vector<std::int64_t> lines_;
  std::vector<SkippedLine> skipped_;
};

/// `text` as one cell of a CSV file: quoted if need be, and never taken for a formula by a spreadsheet.
/// Table::texts gives the original back.
[[nodiscard]] std::string csv_text(std::string_view text);

}  // namespace endorange
