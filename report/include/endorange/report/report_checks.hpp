#pragma once

// What a command checks before its work, so that it does not fail at the report.

#include <filesystem>

namespace endorange {

/// Takes milliseconds. Throws std::runtime_error, with the remedy, if gnuplot cannot be started.
void check_gnuplot();

/// Throws InputError unless a report on something else than one study can be written into `dir`.
void check_report_folder(const std::filesystem::path& dir);

}  // namespace endorange
