#include "endorange/support/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "endorange/support/errors.hpp"
#include "endorange/support/table_records.hpp"
#include "table/cell_numbers.hpp"
#include "table/header.hpp"
#include "table/rows.hpp"

namespace endorange {
namespace {

/// The first few faults of a table, and the number of the others.
class RowFaults {
 public:
  explicit RowFaults(std::string file) : file_(std::move(file)) {}

  void add(std::uint32_t line, std::string problem, std::string remedy) {
    if (++count_ > most_shown) return;
    faults_.push_back({fmt::format("{}:{}", file_, line), std::move(problem), std::move(remedy)});
  }
  void throw_if_found() {
    if (count_ > most_shown) {
      faults_.push_back({file_, fmt::format("{} more rows have faults", count_ - most_shown), "as above"});
    }
    throw_if_any(std::move(faults_));
  }

 private:
  static constexpr std::size_t most_shown = 10;
  std::string file_;
  std::vector<Fault> faults_;
  std::size_t count_ = 0;
};

/// Lines of one kind that are not rows.
struct SkippedLines {
  std::string_view kind;
  std::uint32_t first = 0;
  std::size_t count = 0;

  void add(std::uint32_t line) {
    if (count++ == 0) first = line;
  }
};

void check_title(const TableLine& record, const TableHeader& header, RowFaults& faults) {
  const auto numbers =
      std::ranges::count_if(record.cells, [](auto cell) { return parse_cell_number(cell).has_value(); });
  if (numbers < std::ssize(header.names)) return;
  faults.add(record.line, fmt::format("the row {} is above the header", shown_cell(record.text)),
             "move the header to the top, or start this line with \"# \"");
}

bool check_row(const TableLine& record, const TableHeader& header, RowFaults& faults) {
  if (record.open_quote) {
    faults.add(record.line, fmt::format("a quote in {} is not closed", shown_cell(record.text)), "close it");
  } else if (record.starts_with_comment_mark()) {
    faults.add(record.line, fmt::format("{} could be a row or a comment", shown_cell(record.text)),
               "if a row, correct its first cell or put it in quotes; if a comment, start it with \"# \"");
  } else if (!has_header_width(record, header)) {
    const bool too_wide = record.width() > header.names.size();
    faults.add(record.line,
               fmt::format("{} has {} cells, and the header on line {} has {}", shown_cell(record.text),
                           too_wide ? record.width() : record.cells.size(), header.line, header.names.size()),
               too_wide ? "name every column, and put quotes round cells that hold the separator"
                        : "complete the row, or start the line with \"# \" if it is not one");
  } else {
    return true;
  }
  return false;
}

}  // namespace

Table::Table(const std::filesystem::path& file, const std::vector<std::string>& wanted,
             const std::vector<std::string>& optional)
    : file_(file.string()), text_(read_text(file, max_table_bytes)) {
  const TableHeader header = find_table_header(text_, wanted, file_);
  separator_ = header.separator;
  for (const auto* names : {&wanted, &optional}) {
    for (const std::string& name : *names) {
      if (const auto position = column_position(header, name, file_)) columns_.push_back({name, *position});
    }
  }
  read_rows(header);
}

void Table::read_rows(const TableHeader& header) {
  RowFaults faults(file_);
  SkippedLines titles{"above the header"};
  SkippedLines comments{"of comment"};
  SkippedLines gaps{"without content between rows"};
  SkippedLines gaps_so_far = gaps;
  bool first_is_total = false;
  std::string_view last_label;
  TableLine record;
  for (TableLineReader reader(text_, separator_); reader.next(record);) {
    if (record.line == header.line) continue;
    if (record.blank()) {
      if (!lines_.empty()) gaps_so_far.add(record.line);
    } else if (record.line < header.line) {
      if (!record.starts_with_comment_mark()) check_title(record, header, faults);
      titles.add(record.line);
    } else if (is_comment(record, header)) {
      comments.add(record.line);
    } else if (check_row(record, header, faults)) {
      gaps = gaps_so_far;
      last_label = record.cells.front();
      if (lines_.empty()) first_is_total = labels_a_total(last_label);
      keep_row(record);
    }
  }
  if (labels_a_total(last_label) && !first_is_total) {
    faults.add(lines_.back(),
               fmt::format("the last row, {}, seems to sum up the others", shown_cell(last_label)),
               "remove it, or start the line with \"# \"");
  }
  faults.throw_if_found();
  for (const SkippedLines& lines : {titles, comments, gaps}) {
    if (lines.count == 0) continue;
    notes_.push_back(fmt::format("{}:{}: skipped {} line{} {}", file_, lines.first, lines.count,
                                 lines.count == 1 ? "" : "s", lines.kind));
  }
}

void Table::keep_row(const TableLine& record) {
  lines_.push_back(record.line);
  for (Column& column : columns_) {
    const std::string_view cell = record.cells[column.position];
    column.cells.push_back(
        {static_cast<std::uint32_t>(cell.data() - text_.data()), static_cast<std::uint32_t>(cell.size())});
  }
}

bool Table::has(std::string_view column) const {
  return std::ranges::find(columns_, column, &Column::name) != columns_.end();
}

const Table::Column& Table::find(std::string_view column) const {
  const auto found = std::ranges::find(columns_, column, &Column::name);
  if (found == columns_.end()) throw std::logic_error(fmt::format("column {} was not read", column));
  return *found;
}

std::string_view Table::text_of(const Cell& cell) const {
  return std::string_view(text_).substr(cell.start, cell.size);
}

std::vector<double> Table::numbers(std::string_view column) const {
  const std::vector<Cell>& cells = find(column).cells;
  RowFaults faults(file_);
  const auto add_fault = [&](std::size_t row, std::string_view problem, const char* remedy) {
    faults.add(lines_[row], fmt::format("{} = {} {}", column, shown_cell(text_of(cells[row])), problem),
               remedy);
  };
  std::vector<double> values(rows());
  DecimalMarks marks;
  for (std::size_t row = 0; row < rows(); ++row) {
    if (const auto number = parse_cell_number(text_of(cells[row]))) {
      values[row] = number->value;
      marks.add(*number, row);
    } else if (trimmed(inside_quotes(text_of(cells[row]))).empty()) {
      add_fault(row, "is empty", "fill it in, or remove the row");
    } else if (has_thousands_separators(text_of(cells[row]))) {
      add_fault(row, "has a thousands separator", "write it like -1234.5");
    } else if (row == 0 && text_of(cells[row]).find_first_of("0123456789") == std::string_view::npos) {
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

std::vector<std::string> Table::texts(std::string_view column) const {
  std::vector<std::string> values;
  values.reserve(rows());
  for (const Cell& cell : find(column).cells) values.push_back(cell_text(text_of(cell)));
  return values;
}

std::string Table::place(std::size_t row) const { return fmt::format("{}:{}", file_, lines_.at(row)); }

}  // namespace endorange
