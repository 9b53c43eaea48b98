#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "endorange/support/table.hpp"
#include "table/cell_numbers.hpp"
#include "table/row_faults.hpp"
#include "table/rows.hpp"

namespace endorange {

std::string Table::place(std::size_t row) const { return fmt::format("{}:{}", file_, lines_.at(row)); }

std::optional<std::size_t> Table::column(std::string_view name) const {
  return column_position({separator_, header_line_, names_}, std::string(name), file_);
}

std::size_t Table::kept_column(std::string_view name) const {
  const std::optional<std::size_t> position = column(name);
  if (!position || cells_[*position].size() < rows())
    throw std::logic_error(fmt::format("column {} was not read", name));
  return *position;
}

std::string_view Table::cell(std::size_t row, std::size_t column) const {
  return std::string_view(text_).substr(cells_[column][row].start, cells_[column][row].size);
}

std::vector<double> Table::parse_numbers(std::size_t column, std::string_view name, bool may_lack) const {
  RowFaults faults(file_);
  const auto add_fault = [&](std::size_t row, std::string_view problem, const char* remedy) {
    faults.add(lines_[row], fmt::format("{} = {} {}", name, shown_cell(cell(row, column)), problem), remedy);
  };
  std::vector<double> values(rows(), std::numeric_limits<double>::quiet_NaN());
  DecimalMarks marks;
  for (std::size_t row = 0; row < rows(); ++row) {
    const std::string_view typed = cell(row, column);
    if (const auto number = parse_cell_number(typed)) {
      values[row] = number->value;
      marks.add(*number, row);
    } else if (has_thousands_separators(typed)) {
      add_fault(row, "has a thousands separator", "write it like -1234.5");
    } else if (may_lack) {
      continue;
    } else if (trimmed(inside_quotes(typed)).empty()) {
      add_fault(row, "is empty", "fill it in, or remove the row");
    } else if (row == 0 && typed.find_first_of("0123456789") == std::string_view::npos) {
      add_fault(row, "is not a finite number",
                "if this is a row of units, start it with \"# \", or remove it");
    } else {
      add_fault(row, "is not a finite number",
                "write it like -1234.5, with no unit or thousands separator, or remove the row");
    }
  }
  if (const auto doubt = marks.doubt(text_, separator_)) add_fault(doubt->row, doubt->problem, doubt->remedy);
  faults.throw_if_found();
  return values;
}

std::vector<double> Table::numbers(std::string_view name) const {
  return parse_numbers(kept_column(name), name, false);
}

std::vector<double> Table::numbers_or_nan(std::size_t column) const {
  return parse_numbers(column, names_[column], true);
}

std::vector<std::string> Table::texts(std::string_view name) const {
  const std::size_t position = kept_column(name);
  std::vector<std::string> values(rows());
  for (std::size_t row = 0; row < rows(); ++row) values[row] = cell_text(cell(row, position));
  return values;
}

std::string Table::text(std::size_t row, std::size_t column) const {
  return std::string(trimmed(cell_text(cell(row, column))));
}

std::vector<std::string> Table::notes() const {
  std::vector<std::string> reasons, notes;
  for (const SkippedLine& first : skipped_) {
    if (std::ranges::count(reasons, first.reason) > 0) continue;
    const auto count = std::ranges::count(skipped_, reasons.emplace_back(first.reason), &SkippedLine::reason);
    notes.push_back(fmt::format("{}:{}: skipped {} line{} {}", file_, first.line, count,
                                count == 1 ? "" : "s", first.reason));
  }
  return notes;
}

}  // namespace endorange
