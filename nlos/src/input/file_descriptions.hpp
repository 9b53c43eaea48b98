#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "endorange/support/table.hpp"
#include "input/link_file.hpp"

namespace endorange {

/// The table of --file-table: one column names files, and the others say what holds for all of a file's rows.
class FileDescriptions {
 public:
  /// The column of names is the first of those that name most of `files`. Throws InputError.
  FileDescriptions(const std::filesystem::path& table, std::span<const std::filesystem::path> files,
                   const std::vector<std::string>& expected);

  /// A file may be listed by its path or its name, with or without the extension.
  [[nodiscard]] std::optional<std::size_t> row_of(const std::filesystem::path& file) const;
  void describe(LinkFile& file, std::size_t row) const;
  /// The files that are listed, but for those of `used_rows`.
  [[nodiscard]] std::vector<std::string> names_beside(const std::set<std::size_t>& used_rows) const;

 private:
  /// Returns a row whose name is an earlier one's, if there is one.
  std::optional<std::size_t> take_names_from(std::size_t column);

  Table table_;
  std::size_t name_column_ = 0;
  std::map<std::string, std::size_t> rows_;
};

}  // namespace endorange
