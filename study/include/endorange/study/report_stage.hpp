#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "endorange/ranging/estimates.hpp"
#include "endorange/study/report_settings.hpp"
#include "endorange/study/simulated_run.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

struct ReportOutcome {
  std::string text;  ///< The answer and the scores, for standard output; ends with a line break.
  std::string json;  ///< The text of summary.json, for --json.
};

/// Takes milliseconds, so that `run` can fail before it simulates.
/// Throws std::runtime_error, with the remedy, if gnuplot cannot be started.
void check_report_tools();

/// Fits the errors' distributions, and writes summary.json, report.html and figures/ into `dir`.
/// `runs` must not be empty; `case_text` is the case with every default filled in.
[[nodiscard]] ReportOutcome write_report(const std::filesystem::path& dir, const Estimates& estimates,
                                         std::span<const SimulatedRun> runs, const Pulse& pulse,
                                         const std::string& case_text, const ReportSettings& settings);

}  // namespace endorange
