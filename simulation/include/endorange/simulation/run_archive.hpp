#pragma once

#include <filesystem>
#include <string>

#include "endorange/support/run.hpp"

namespace endorange {

[[nodiscard]] inline std::int64_t cell_count(const std::array<int, 3>& grid_shape) {
  return std::int64_t{grid_shape[0]} * grid_shape[1] * grid_shape[2];
}

/// Writes atomically. `case_text` is stored for people: the case that the run was made for.
void write_run_file(const std::filesystem::path& file, const Run& run, const std::string& case_text);

/// Throws InputError if the file is missing, cut short, damaged, or of a later format.
[[nodiscard]] Run read_run_file(const std::filesystem::path& file);

}  // namespace endorange
