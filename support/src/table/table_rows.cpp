#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "endorange/support/table.hpp"
#include "table/cell_numbers.hpp"
#include "table/row_faults.hpp"
#include "table/rows.hpp"

namespace endorange {

enum class TableSource { person, log, program };

/// Why a line is no row.
struct NoRow {
  const char* reason;
  std::string problem{};  ///< Empty unless the line is damaged.
  const char* remedy = "";
};

namespace {

constexpr std::size_t longest_footer = 20;

std::optional<NoRow> why_no_row(const TableLine& record, const TableHeader& header, TableSource source) {
  const auto shown = [&] { return shown_cell(record.text); };
  if (record.line < header.line) {
    const auto is_number = [](std::string_view cell) { return parse_cell_number(cell).has_value(); };
    if (source == TableSource::log || record.starts_with_comment_mark() ||
        std::ranges::count_if(record.cells, is_number) < std::ssize(header.names))
      return NoRow{"above the header"};
    return NoRow{"above the header", fmt::format("the row {} is above the header", shown()),
                 "move the header to the top, or start this line with \"# \""};
  }
  if (record.text.find('\0') != std::string_view::npos) return NoRow{"with NUL bytes", "it has NUL bytes"};
  if (source != TableSource::program && is_comment(record, header)) return NoRow{"of comment"};
  if (record.open_quote)
    return NoRow{"with an open quote", fmt::format("a quote in {} is not closed", shown()), "close it"};
  if (source == TableSource::person && record.starts_with_comment_mark()) {
    return NoRow{"of comment", fmt::format("{} could be a row or a comment", shown()),
                 "if a row, correct its first cell or put it in quotes; if a comment, start it with \"# \""};
  }
  if (has_header_width(record, header)) return std::nullopt;
  const bool too_wide = record.width() > header.names.size();
  return NoRow{too_wide ? "with more cells than the header" : "with fewer cells than the header",
               fmt::format("{} has {} cells, and the header on line {} has {}", shown(),
                           too_wide ? record.width() : record.cells.size(), header.line, header.names.size()),
               too_wide ? "name every column, and put quotes round cells that hold the separator"
                        : "complete the row, or start the line with \"# \" if it is not one"};
}

}  // namespace

/// Sorts the lines of a table's text into its rows and its skipped lines.
class Table::RowReader {
 public:
  /// Keeps the columns at `kept`, or all if there are none.
  RowReader(Table& table, const TableHeader& header, TableSource source, std::vector<std::size_t> kept = {})
      : table_(table), header_(header), source_(source), kept_(std::move(kept)) {
    table_.separator_ = header.separator;
    table_.header_line_ = header.line;
    table_.names_ = header.names;
    table_.cells_.resize(header.names.size());
    if (kept_.empty()) {
      kept_.resize(header.names.size());
      std::iota(kept_.begin(), kept_.end(), 0);
    }
    kept_.push_back(0);  // It tells a footer.
    std::ranges::sort(kept_);
    kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
  }

  void read(std::optional<std::int64_t> lines_left_out = {}) {
    TableLine record;
    for (TableLineReader reader(table_.text_, header_.separator); reader.next(record);) {
      if (record.line != header_.line) take(record, record.line + lines_left_out.value_or(0));
    }
    if (source_ != TableSource::program && !lines_left_out) set_footer_apart();
    if (source_ == TableSource::log) return;
    std::erase_if(table_.skipped_, [&](const SkippedLine& skipped) {
      return skipped.reason == gap && skipped.line > table_.lines_.back();
    });
    RowFaults faults(table_.file_);
    for (const SkippedLine& skipped : table_.skipped_) {
      if (!skipped.damaged) continue;
      const auto found = first_damage_.find(skipped.line);
      const NoRow why = found == first_damage_.end() ? NoRow{""} : found->second;
      faults.add(skipped.line, why.problem, why.remedy);
    }
    faults.throw_if_found();
  }

 private:
  static constexpr const char* gap = "without content between rows";

  void take(const TableLine& record, std::int64_t line) {
    std::vector<SkippedLine>& skipped = table_.skipped_;
    if (record.blank()) {
      if (source_ != TableSource::log && table_.rows() > 0) skipped.push_back({line, gap});
      if (source_ == TableSource::log && record.line > header_.line && record.cells.size() > 1)
        skipped.push_back({line, "of empty cells"});
    } else if (std::optional<NoRow> why = why_no_row(record, header_, source_)) {
      skipped.push_back({line, why->reason, !why->problem.empty()});
      if (!skipped.back().damaged) return;
      if (!record.open_quote && record.line > header_.line) odd_labels_[line] = record.cells.front();
      if (odd_labels_.size() > longest_footer) odd_labels_.erase(odd_labels_.begin());
      if (first_damage_.size() < RowFaults::most_shown + longest_footer)
        first_damage_.emplace(line, std::move(*why));
    } else {
      table_.lines_.push_back(line);
      for (const std::size_t column : kept_) {
        const std::string_view text = record.cells[column];
        table_.cells_[column].push_back({static_cast<std::uint32_t>(text.data() - table_.text_.data()),
                                         static_cast<std::uint32_t>(text.size())});
      }
    }
  }

  /// Where rows begin with a number, any statistic's name marks a summary. Among names, "median" or "Max"
  /// could be one of them, and so could a label that comes twice.
  [[nodiscard]] bool last_row_sums_up(bool rows_are_numbered) const {
    const std::size_t last = table_.rows() - 1;
    const std::string_view label = table_.cell(last, 0);
    if (rows_are_numbered) return names_a_statistic(label);
    if (!labels_a_total(label) || labels_a_total(table_.cell(0, 0))) return false;
    for (std::size_t row = 0; row < last; ++row) {
      if (table_.cell(row, 0) == label) return false;
    }
    return true;
  }

  /// A last row that was cut short begins like the others, and stays damaged.
  void set_footer_apart() {
    if (table_.rows() == 0) return;
    const bool rows_are_numbered = parse_cell_number(table_.cell(0, 0)).has_value();
    for (std::size_t count = 0; count < longest_footer && last_row_sums_up(rows_are_numbered); ++count) {
      table_.skipped_.push_back({table_.lines_.back(), "of footer"});
      table_.lines_.pop_back();
    }
    std::ranges::sort(table_.skipped_, {}, &SkippedLine::line);
    for (SkippedLine& skipped : table_.skipped_) {
      const auto odd = odd_labels_.find(skipped.line);
      if (skipped.line < table_.lines_.back() || odd == odd_labels_.end()) continue;
      const bool is_text = !odd->second.empty() && !parse_cell_number(odd->second) &&
                           odd->second.find('\0') == std::string_view::npos;
      if (is_text && (rows_are_numbered || names_a_statistic(odd->second)))
        skipped = {skipped.line, "of footer"};
    }
  }

  Table& table_;
  const TableHeader& header_;
  TableSource source_;
  std::vector<std::size_t> kept_;
  std::map<std::int64_t, NoRow> first_damage_;
  std::map<std::int64_t, std::string_view> odd_labels_;  ///< The first cells of the last damaged lines.
};

Table::Table(const std::filesystem::path& file, const std::vector<std::string>& wanted,
             const std::vector<std::string>& optional)
    : file_(file.string()), text_(read_text(file, max_table_bytes)) {
  const TableHeader header = find_table_header(text_, wanted, file_);
  std::vector<std::size_t> kept;
  for (const auto* names : {&wanted, &optional}) {
    for (const std::string& name : *names) {
      if (const auto position = column_position(header, name, file_)) kept.push_back(*position);
    }
  }
  RowReader(*this, header, TableSource::person, kept).read();
}

Table Table::of_log(std::string file, std::string text, const std::vector<std::string>& expected,
                    std::optional<std::int64_t> lines_left_out) {
  Table table;
  table.file_ = std::move(file);
  // A logger that loses power can leave a file of nothing but NUL bytes.
  if (text.find_first_not_of('\0') == std::string::npos) return table;
  // Below the first line, they are damage that costs only that line.
  check_is_text(TextLines(text).text(), table.file_);
  table.text_ = std::move(text.erase(0, text.size() - without_byte_order_mark(text).size()));
  const TableHeader header = likeliest_table_header(table.text_, expected);
  if (!header.names.empty()) RowReader(table, header, TableSource::log).read(lines_left_out);
  return table;
}

Table Table::of_results(const std::filesystem::path& file, const std::vector<std::string>& wanted) {
  Table table;
  table.file_ = file.string();
  table.text_ = read_text(file, max_table_bytes);
  TableHeader header{.separator = ',', .line = 1, .names = {}};
  if (TableLine first; TableLineReader(table.text_, ',').next(first) && !first.blank())
    std::ranges::transform(first.cells, std::back_inserter(header.names), cell_text);
  if (!wanted.empty()) throw_if_any(missing_column_faults(header.names, wanted, table.file_ + ":1"));
  if (!header.names.empty()) RowReader(table, header, TableSource::program).read();
  return table;
}

}  // namespace endorange
