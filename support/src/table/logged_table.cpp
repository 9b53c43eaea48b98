#include "endorange/support/logged_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "table/cell_numbers.hpp"
#include "table/rows.hpp"

namespace endorange {
namespace {

constexpr const char* too_few_cells = "with fewer cells than the header";

/// Why a line that is not blank is no row, if it is none.
std::optional<SkippedLine> reason_to_skip(const TableLine& record, const TableHeader& header) {
  if (record.line < header.line) return SkippedLine{.reason = "above the header"};
  if (record.text.find('\0') != std::string_view::npos)
    return SkippedLine{.reason = "with NUL bytes", .damaged = true};
  if (is_comment(record, header)) return SkippedLine{.reason = "of comment"};
  if (record.open_quote) return SkippedLine{.reason = "with an open quote", .damaged = true};
  if (has_header_width(record, header)) return std::nullopt;
  const bool too_wide = record.width() > header.names.size();
  return SkippedLine{.reason = too_wide ? "with more cells than the header" : too_few_cells, .damaged = true};
}

}  // namespace

LoggedTable::LoggedTable(std::string file, std::string text, const std::vector<std::string>& expected,
                         std::optional<std::int64_t> lines_left_out)
    : file_(std::move(file)) {
  // A logger that loses power can leave a file of nothing but NUL bytes.
  if (text.find_first_not_of('\0') == std::string::npos) return;
  // Below the first line, they are damage that costs only that line.
  check_is_text(TextLines(text).text(), file_);
  text_ = std::move(text.erase(0, text.size() - without_byte_order_mark(text).size()));
  const TableHeader header = likeliest_table_header(text_, expected);
  if (header.names.empty()) return;
  separator_ = header.separator;
  header_line_ = header.line;
  names_ = header.names;
  columns_.resize(names_.size());
  read_rows(header, lines_left_out.value_or(0));
  if (!lines_left_out) set_footer_apart();
}

void LoggedTable::read_rows(const TableHeader& header, std::int64_t lines_left_out) {
  TableLine record;
  for (TableLineReader reader(text_, separator_); reader.next(record);) {
    if (record.line == header.line) continue;
    const std::int64_t line = record.line + lines_left_out;
    if (record.blank()) {
      if (record.line > header.line && record.cells.size() > 1) skipped_.push_back({line, "of empty cells"});
    } else if (auto skipped = reason_to_skip(record, header)) {
      skipped->line = line;
      skipped_.push_back(std::move(*skipped));
    } else {
      lines_.push_back(line);
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const std::string_view text = record.cells[i];
        columns_[i].push_back({static_cast<std::uint32_t>(text.data() - text_.data()),
                               static_cast<std::uint32_t>(text.size())});
      }
    }
  }
}

void LoggedTable::set_footer_apart() {
  constexpr std::ptrdiff_t longest_footer = 20;
  if (lines_.empty()) return;
  while (!labels_a_total(cell(0, 0)) && labels_a_total(cell(lines_.size() - 1, 0))) {
    skipped_.push_back({lines_.back(), "of footer"});
    lines_.pop_back();
  }
  std::ranges::sort(skipped_, {}, &SkippedLine::line);
  const auto first = std::ranges::upper_bound(skipped_, lines_.back(), {}, &SkippedLine::line);
  if (skipped_.end() - first > longest_footer) return;
  for (auto skipped = first; skipped != skipped_.end(); ++skipped) {
    if (skipped->reason == too_few_cells) *skipped = {skipped->line, "of footer"};
  }
}

std::optional<std::size_t> LoggedTable::column(const std::string& name) const {
  return column_position({separator_, header_line_, names_}, name, file_);
}

std::string_view LoggedTable::cell(std::size_t row, std::size_t column) const {
  return std::string_view(text_).substr(columns_[column][row].start, columns_[column][row].size);
}

std::string LoggedTable::text(std::size_t row, std::size_t column) const {
  return std::string(trimmed(cell_text(cell(row, column))));
}

std::vector<double> LoggedTable::numbers(std::size_t column) const {
  const auto refuse = [&](std::size_t row, const char* problem, const char* remedy) {
    throw InputError(fmt::format("{}:{}", file_, lines_[row]),
                     fmt::format("{} = {} {}", names_[column], shown_cell(cell(row, column)), problem),
                     remedy);
  };
  std::vector<double> values(lines_.size(), std::numeric_limits<double>::quiet_NaN());
  DecimalMarks marks;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (const auto number = parse_cell_number(cell(row, column))) {
      values[row] = number->value;
      marks.add(*number, row);
    } else if (has_thousands_separators(cell(row, column))) {
      refuse(row, "has a thousands separator", "write numbers like -1234.5");
    }
  }
  if (const auto doubt = marks.doubt(text_, separator_)) refuse(doubt->row, doubt->problem, doubt->remedy);
  return values;
}

}  // namespace endorange
