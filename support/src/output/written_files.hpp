#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace endorange {

/// One line of a folder's list of what the program wrote there.
struct WrittenFile {
  std::string kind;
  std::string checksum;
  /// Of what this replaced. The list changes before the files do, and a program may be killed in between.
  std::string former_checksum{};
  /// False for a file that was only recognised by its looks, and may have been edited before that.
  bool is_certain = true;
};

using WrittenFiles = std::map<std::string, WrittenFile>;

inline constexpr const char* written_files_name = ".endorange-files";

/// Of a folder without a list, as version 0.2 left them, the files that look like the program's.
[[nodiscard]] WrittenFiles read_written_files(const std::filesystem::path& dir);

void store_written_files(const std::filesystem::path& dir, const WrittenFiles& files);

/// Throws std::system_error if the file cannot be read.
[[nodiscard]] std::string file_checksum(const std::filesystem::path& file);

/// Whether `mark` is in the first few thousand bytes of a regular file.
[[nodiscard]] bool opens_with_mark(const std::filesystem::path& file, std::string_view mark);

[[nodiscard]] WrittenFiles recognise_written_files(const std::filesystem::path& dir);

}  // namespace endorange
