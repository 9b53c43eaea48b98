#pragma once

// What a command checks before its work, so that it does not fail at the report.

#include <filesystem>
#include <vector>

#include "endorange/support/output_files.hpp"

namespace endorange {

/// Takes milliseconds. Throws std::runtime_error, with the remedy, if gnuplot cannot be started.
void check_gnuplot();

/// For a report on something else than one study. Throws InputError unless it can be written into `dir`.
[[nodiscard]] OutputFiles report_folder(const std::filesystem::path& dir,
                                        const std::vector<std::filesystem::path>& inputs,
                                        const Observer& observer);

}  // namespace endorange
