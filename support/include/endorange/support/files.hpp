#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace endorange {

/// The file's bytes. Throws InputError if it cannot be read or is larger than `max_bytes`.
[[nodiscard]] std::string read_file(const std::filesystem::path& file, std::uintmax_t max_bytes);

/// Calls `write` with a temporary path, and gives the result the name `file` once it is whole and on disk.
void write_atomically(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path&)>& write);

/// Writes `text` atomically.
void write_file(const std::filesystem::path& file, std::string_view text);

}  // namespace endorange
