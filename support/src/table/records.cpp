#include "endorange/support/table_records.hpp"

#include <algorithm>

namespace endorange {
namespace {

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
bool is_padding(char letter) { return letter == ' ' || letter == '\t'; }

/// The position after the quote that closes the one at the start of `text`.
std::size_t after_closing_quote(std::string_view text) {
  for (auto at = text.find('"', 1); at != std::string_view::npos; at = text.find('"', at + 2)) {
    if (!text.substr(at).starts_with("\"\"")) return at + 1;
  }
  return std::string_view::npos;
}

}  // namespace

std::size_t TableLine::width() const {
  std::size_t count = cells.size();
  while (count > 0 && inside_quotes(cells[count - 1]).empty()) --count;
  return count;
}

bool TableLine::blank() const { return width() == 0 && (cells.size() != 1 || cells.front().empty()); }

bool TableLine::starts_with_comment_mark() const { return text.starts_with('#') || text.starts_with('%'); }

bool TableLineReader::next(TableLine& record) {
  if (rest_.empty()) return false;
  record.line = line_;
  record.cells.clear();
  record.open_quote = false;
  skip_padding();
  const std::string_view start = rest_;
  while (true) {
    record.cells.push_back(next_cell(record.open_quote));
    skip_padding();
    if (rest_.empty() || is_line_end(rest_.front())) break;
    if (separator_ != ' ') rest_.remove_prefix(1);
    skip_padding();
  }
  record.text = start.substr(0, start.size() - rest_.size());
  end_line();
  return true;
}

void TableLineReader::skip_lines(std::uint32_t count) {
  for (std::uint32_t skipped = 0; skipped < count; ++skipped) {
    rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    end_line();
  }
}

void TableLineReader::skip_padding() {
  while (!rest_.empty() && is_padding(rest_.front()) && (separator_ != '\t' || rest_.front() != '\t')) {
    rest_.remove_prefix(1);
  }
}

void TableLineReader::end_line() {
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  ++line_;
}

std::string_view TableLineReader::next_cell(bool& open_quote) {
  std::size_t size = 0;
  if (rest_.starts_with('"')) {
    size = after_closing_quote(rest_);
    // Text after the closing quote means that it opened another cell, and that rows in between would be lost.
    const auto line_breaks = std::ranges::count(rest_.substr(0, size), '\n');
    const std::string_view after = size == std::string_view::npos ? "" : rest_.substr(size, 1);
    const bool cell_ends = after.empty() || after[0] == separator_ || is_line_end(after[0]);
    if (size == std::string_view::npos || (line_breaks > 0 && !cell_ends)) {
      open_quote = true;
      size = 0;
    } else {
      line_ += static_cast<std::uint32_t>(line_breaks);
    }
  }
  const auto ends_cell = [this](char letter) {
    return letter == separator_ || is_line_end(letter) || (separator_ == ' ' && letter == '\t');
  };
  while (size < rest_.size() && !ends_cell(rest_[size])) ++size;
  const std::string_view cell = trimmed(rest_.substr(0, size));
  rest_.remove_prefix(size);
  return cell;
}

std::string_view inside_quotes(std::string_view cell) {
  const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return quoted ? cell.substr(1, cell.size() - 2) : cell;
}

std::string shown_cell(std::string_view cell) { return shown_text(inside_quotes(cell)); }

}  // namespace endorange
