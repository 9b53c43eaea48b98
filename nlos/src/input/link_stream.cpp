#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "endorange/support/table.hpp"
#include "endorange/support/table_cells.hpp"
#include "endorange/support/text.hpp"
#include "input/link_file.hpp"

namespace endorange {
namespace {

/// What a line's cells are, before a header has told how to part them.
struct LineSurvey {
  char separator = ' ';
  std::size_t cells = 0;
  std::size_t numbers = 0;  ///< Among them, nan and inf.
};

LineSurvey survey_line(std::string_view line) {
  LineSurvey survey;
  for (const char separator : {'|', ',', ';', '\t'}) {
    if (line.find(separator) != std::string_view::npos) survey.separator = separator;
  }
  const std::string ends{survey.separator, '\r', '\n'};
  while (!line.empty()) {
    const std::string_view cell = line.substr(0, line.find_first_of(ends));
    line.remove_prefix(std::min(cell.size() + 1, line.size()));
    const std::string key = name_key(cell);
    survey.cells += key.empty() ? 0 : 1;
    survey.numbers += cell_number(cell) || key == "nan" || key == "inf" ? 1 : 0;
  }
  return survey;
}

}  // namespace

LinkStream::LinkStream(std::string name, std::vector<std::string> features, RadioSettings radio)
    : name_(std::move(name)), features_(std::move(features)), radio_(std::move(radio)) {}

void LinkStream::refuse_header() const {
  throw_if_any(LinkFile(name_, preamble_, radio_, features_, 0).missing({features_}));
}

void LinkStream::refuse_row_width() const {
  if (wrong_widths_.empty()) return;
  throw InputError(name_,
                   fmt::format("the rows have {} numbers, and the model takes {}: {}", wrong_widths_.back(),
                               features_.size(), fmt::join(features_, ", ")),
                   "give just these, in this order, or start with a header line");
}

void LinkStream::look_for_header(std::string_view line, std::vector<Skipped>& skipped) {
  constexpr std::ptrdiff_t max_title_lines = 200;
  constexpr std::size_t max_wrong_rows = 5;
  line = without_byte_order_mark(line);
  const LineSurvey survey = survey_line(line);
  const std::pair shape{survey.separator, survey.cells};
  // Rows under a header with other names may hold anything.
  if (2 * survey.numbers > survey.cells && std::ranges::count(title_shapes_, shape) > 0) refuse_header();
  if (survey.cells > 0 && survey.numbers == survey.cells) {
    if (is_decaranging_log(preamble_))
      throw InputError(name_, "this is a DecaRanging log", "give it by its file's name");
    if (survey.cells == features_.size()) {
      const std::int64_t lines_above = std::ranges::count(preamble_, '\n');
      for (std::int64_t above = 1; above <= lines_above; ++above)
        add_skipped(skipped, "above the first row", name_, above);
      lines_left_out_ = lines_above - 1;
      preamble_ =
          fmt::format("\"{}\"\n{}", fmt::join(features_, std::string{'"', survey.separator, '"'}), line);
      has_header_ = true;
      return;
    }
    wrong_widths_.push_back(survey.cells);
    if (wrong_widths_.size() > max_wrong_rows) refuse_row_width();
  }
  preamble_ += line;
  if (survey.numbers == 0 && !line.starts_with('#') && !line.starts_with('%')) title_shapes_.push_back(shape);
  has_header_ = LinkFile(name_, preamble_, radio_, features_, 0).missing({features_}).empty();
  if (std::ranges::count(preamble_, '\n') >= max_title_lines) refuse_header();
}

LinkRows LinkStream::read(std::string_view bytes) {
  const std::size_t whole = bytes.rfind('\n') + 1;
  if (pending_.size() > max_table_bytes) throw InputError(name_, "a line has no end", "give a text table");
  if (whole == 0 && !bytes.empty()) {
    pending_ += bytes;
    return {};
  }
  const std::string text = std::exchange(pending_, bytes.substr(whole)).append(bytes.substr(0, whole));
  std::string_view lines = text;
  LinkRows rows;
  while (!has_header_ && !lines.empty()) {
    const std::size_t size = std::min(lines.find('\n'), lines.size() - 1) + 1;
    look_for_header(lines.substr(0, size), rows.skipped);
    lines.remove_prefix(size);
  }
  if (!has_header_) {
    if (bytes.empty()) {
      refuse_row_width();
      refuse_header();
    }
    return {};
  }
  const std::string table = preamble_ + std::string(lines);
  const LinkFile file(name_, table, radio_, features_, lines_left_out_);
  throw_if_any(file.missing({features_}));
  file.add_rows({features_}, rows);

  lines_left_out_ += std::ranges::count(table, '\n') - 1;
  std::size_t header = 0;
  for (std::int64_t line = 1; line < file.header_line(); ++line) header = table.find('\n', header) + 1;
  preamble_ = table.substr(header, table.find('\n', header) + 1 - header);
  return rows;
}

}  // namespace endorange
