#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace endorange {

/// The file's bytes. Throws InputError if it cannot be read or is larger than `max_bytes`.
[[nodiscard]] std::string read_file(const std::filesystem::path& file, std::uintmax_t max_bytes);

/// Calls `write` with a temporary path, and gives the result the name `file` once it is whole and on disk.
void write_atomically(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path&)>& write);

/// Removes what a killed write_atomically left of `file`. Nobody may be writing it.
void remove_partial_writes(const std::filesystem::path& file);

/// Also to another disk, where `to` gets its name once it is whole.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// Makes `folder` if it is missing, and returns it.
std::filesystem::path made_folder(std::filesystem::path folder);

/// All that `folder` holds, in no order. Nothing if there is no such folder.
[[nodiscard]] std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Writes `text` atomically.
void write_file(const std::filesystem::path& file, std::string_view text);

}  // namespace endorange
