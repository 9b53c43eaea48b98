#include "table/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <tuple>

#include "endorange/support/errors.hpp"
#include "endorange/support/table_records.hpp"
#include "table/cell_numbers.hpp"

namespace endorange {
namespace {

constexpr std::uint32_t max_header_line = 200;
/// Spaces come last, because they would also split a title that happens to mention a column.
constexpr std::array table_separators{'\t', ';', ',', '|', no_separator, ' '};

/// One way to read one line as the header.
struct HeaderCandidate {
  TableHeader header;
  bool names_all = false;
  bool rows_follow = false;  ///< The next line is as wide, and is no header itself.
  bool numbers_follow = false;
};

bool holds_number(const TableLine& record) {
  return std::ranges::any_of(record.cells, [](auto cell) { return parse_cell_number(cell).has_value(); });
}

std::vector<std::string> names_in(const TableLine& record, char separator) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < record.width(); ++i) {
    std::string_view name = record.cells[i];
    if (i == 0 && record.starts_with_comment_mark()) {  // As NumPy saves a header.
      name = trimmed(name.substr(1));
      if (name.empty() && separator == ' ') continue;
    }
    names.emplace_back(trimmed(cell_text(name)));
  }
  return names;
}

bool has_name(const std::vector<std::string>& names, const std::string& wanted) {
  return std::ranges::find(names, name_key(wanted), name_key) != names.end();
}

bool has_all_names(const std::vector<std::string>& names, const std::vector<std::string>& wanted) {
  return std::ranges::all_of(wanted, [&](const std::string& name) { return has_name(names, name); });
}

std::optional<HeaderCandidate> read_as_header(TableLineReader reader, char separator,
                                              const std::vector<std::string>& wanted) {
  TableLine record;
  if (!reader.next(record) || record.blank()) return std::nullopt;
  if (record.cells.size() == 1 && separator != no_separator) return std::nullopt;
  HeaderCandidate candidate{.header = {separator, record.line, names_in(record, separator)}};
  candidate.names_all = has_all_names(candidate.header.names, wanted);
  while (reader.next(record)) {
    if (record.blank()) continue;
    if (!wanted.empty() && has_all_names(names_in(record, separator), wanted)) break;
    if (record.starts_with_comment_mark()) continue;
    const std::size_t width = candidate.header.names.size();
    candidate.rows_follow = record.width() <= width && record.cells.size() >= width;
    candidate.numbers_follow = candidate.rows_follow && holds_number(record);
    break;
  }
  return candidate;
}

std::vector<HeaderCandidate> header_candidates(std::string_view text,
                                               const std::vector<std::string>& wanted) {
  std::vector<HeaderCandidate> candidates;
  for (const char separator : table_separators) {
    TableLineReader reader(text.substr(0, max_header_bytes), separator);
    for (std::uint32_t line = 0; line < max_header_line; ++line, reader.skip_lines(1)) {
      if (auto candidate = read_as_header(reader, separator, wanted)) candidates.push_back(*candidate);
    }
  }
  return candidates;
}

[[noreturn]] void throw_missing_columns(const std::vector<HeaderCandidate>& candidates,
                                        const std::vector<std::string>& wanted, const std::string& file) {
  const auto likeliest = std::ranges::min_element(candidates, {}, [](const HeaderCandidate& candidate) {
    return std::tuple(!candidate.numbers_follow, !candidate.rows_follow,
                      candidate.header.separator == no_separator && !candidate.numbers_follow,
                      candidate.header.line);
  });
  if (likeliest == candidates.end() || likeliest->header.names.empty()) {
    throw InputError(file, "the file holds no table", "give a file with a header line and rows below it");
  }
  throw InputError(missing_column_faults(likeliest->header.names, wanted,
                                         fmt::format("{}:{}", file, likeliest->header.line)));
}

}  // namespace

std::vector<Fault> missing_column_faults(const std::vector<std::string>& names,
                                         const std::vector<std::string>& wanted, const std::string& place) {
  if (std::ranges::all_of(names, [](const auto& name) { return parse_cell_number(name).has_value(); })) {
    return {{place, "the table starts with numbers, and has no header",
             fmt::format("add a first line that names the columns, with \"{}\"", wanted.front())}};
  }
  constexpr std::size_t most_listed = 40;
  std::vector<std::string> listed(std::min(names.size(), most_listed));
  std::transform(names.begin(), names.begin() + std::ssize(listed), listed.begin(), shown_cell);
  std::vector<Fault> faults;
  for (const std::string& name : wanted) {
    if (has_name(names, name)) continue;
    faults.push_back({place, fmt::format("no column is named \"{}\" among {}", name, fmt::join(listed, ", ")),
                      fmt::format("did you mean {}?", shown_cell(nearest_name(name, names)))});
  }
  return faults;
}

std::string name_key(std::string_view name) {
  std::string key = folded(name);
  std::erase_if(key, [](unsigned char letter) {
    return std::isspace(letter) != 0 || letter == '_' || letter == '-' || letter == '(' || letter == ')' ||
           letter == '[' || letter == ']';
  });
  return key;
}

TableHeader find_table_header(std::string_view text, const std::vector<std::string>& wanted,
                              const std::string& file) {
  const std::vector<HeaderCandidate> candidates = header_candidates(text, wanted);
  const auto best = std::ranges::min_element(candidates, {}, [](const HeaderCandidate& candidate) {
    return std::tuple(!candidate.names_all, !candidate.rows_follow, candidate.header.separator == ' ',
                      candidate.header.line);
  });
  if (best == candidates.end() || !best->names_all) throw_missing_columns(candidates, wanted, file);
  return best->header;
}

TableHeader likeliest_table_header(std::string_view text, const std::vector<std::string>& expected) {
  std::set<std::string> keys;
  for (const std::string& name : expected) keys.insert(name_key(name));
  std::vector<TableLineReader> readers;
  readers.reserve(table_separators.size());
  for (const char separator : table_separators)
    readers.emplace_back(text.substr(0, max_header_bytes), separator);
  TableHeader best;
  std::tuple<std::ptrdiff_t, bool, bool, bool> best_merit{-1, false, false, false};
  for (std::uint32_t line = 0; line < max_header_line; ++line) {
    for (std::size_t i = 0; i < readers.size(); readers[i++].skip_lines(1)) {
      auto candidate = read_as_header(readers[i], table_separators[i], {});
      if (!candidate) continue;
      const auto matches = std::ranges::count_if(
          candidate->header.names, [&](const std::string& name) { return keys.contains(name_key(name)); });
      const bool plain = table_separators[i] != ' ' && table_separators[i] != no_separator;
      const std::tuple merit(matches, candidate->numbers_follow, plain, candidate->rows_follow);
      if (merit <= best_merit) continue;
      best_merit = merit;
      best = std::move(candidate->header);
    }
    if (best_merit >= std::tuple(2, false, false, false) && std::get<1>(best_merit) &&
        std::get<2>(best_merit))
      break;
  }
  return best;
}

std::optional<std::size_t> column_position(const TableHeader& header, const std::string& name,
                                           const std::string& file) {
  const std::vector<std::string>& names = header.names;
  if (std::ranges::count(names, name) == 1) return std::ranges::find(names, name) - names.begin();
  const auto matches = std::ranges::count(names, name_key(name), name_key);
  if (matches == 0) return std::nullopt;
  if (matches == 1) return std::ranges::find(names, name_key(name), name_key) - names.begin();
  throw InputError(fmt::format("{}:{}", file, header.line),
                   fmt::format("{} columns are named \"{}\"", matches, name), "give each its own name");
}

}  // namespace endorange
