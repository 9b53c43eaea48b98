#include "input/file_descriptions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "endorange/support/files.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

/// The table may come from a system with other rules for paths than the files.
std::string listed_path_key(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return std::filesystem::path(folded(path)).lexically_normal().string();
}

}  // namespace

FileDescriptions::FileDescriptions(const std::filesystem::path& table,
                                   std::span<const std::filesystem::path> files,
                                   const std::vector<std::string>& expected)
    : table_(Table::of_log(table.string(), read_file(table, max_table_bytes), expected)) {
  if (table_.names().size() < 2) {
    throw InputError(table.string(), "this is no table of files",
                     "give a header, and a row for each file: its name, and then its label");
  }
  std::vector<std::ptrdiff_t> files_named(table_.names().size());
  for (std::size_t column = 0; column < files_named.size(); ++column) {
    take_names_from(column);
    std::set<std::optional<std::size_t>> rows{std::nullopt};
    for (const std::filesystem::path& file : files) rows.insert(row_of(file));
    files_named[column] = std::ssize(rows) - 1;
  }
  if (const auto twice = take_names_from(std::ranges::max_element(files_named) - files_named.begin())) {
    throw InputError(fmt::format("{}:{}", table.string(), table_.row_lines()[*twice]),
                     shown_text(table_.text(*twice, name_column_)) + " is listed twice",
                     "keep one row for each file");
  }
}

std::optional<std::size_t> FileDescriptions::take_names_from(std::size_t column) {
  name_column_ = column;
  rows_.clear();
  std::optional<std::size_t> twice;
  for (std::size_t row = 0; row < table_.row_lines().size(); ++row) {
    if (!rows_.emplace(listed_path_key(table_.text(row, column)), row).second) twice = row;
  }
  return twice;
}

std::optional<std::size_t> FileDescriptions::row_of(const std::filesystem::path& file) const {
  for (const std::filesystem::path& name :
       {file, file.parent_path() / file.stem(), file.filename(), file.stem()}) {
    if (const auto found = rows_.find(listed_path_key(name.string())); found != rows_.end())
      return found->second;
  }
  return std::nullopt;
}

void FileDescriptions::describe(LinkFile& file, std::size_t row) const {
  for (std::size_t column = 0; column < table_.names().size(); ++column) {
    if (column != name_column_) file.describe(table_.names()[column], table_.text(row, column));
  }
}

std::vector<std::string> FileDescriptions::names_beside(const std::set<std::size_t>& used_rows) const {
  std::vector<std::string> names;
  for (const auto& [key, row] : rows_) {
    if (!used_rows.contains(row)) names.push_back(table_.text(row, name_column_));
  }
  return names;
}

}  // namespace endorange
