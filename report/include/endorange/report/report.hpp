#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "endorange/phantoms/body_slice.hpp"
#include "endorange/ranging/error_statistics.hpp"
#include "endorange/support/geometry.hpp"

namespace endorange {

/// The body, and where the implant and the receivers were.
struct SetUpView {
  BodySlice slice;
  double slice_depth_m = 0;  ///< Of the implant in `slice`.
  std::vector<Vec3> implant_positions_m;
  std::vector<Vec3> receiver_positions_m;
};

struct StudyFact {
  std::string label;
  std::string value;
};

/// All that a report shows. Nothing is computed from it.
struct StudyReport {
  std::string body_name;
  SetUpView set_up;
  bool noise = false;
  bool coarse_cells = false;
  double constant_guess_m = 0;
  std::vector<ErrorStatistics> statistics;
  std::vector<SkippedProtocol> skipped;
  std::vector<StudyFact> facts;  ///< What reproduces the study, besides the case.
  std::string case_text;
};

/// The answer, the notices and the table of scores, for a terminal.
[[nodiscard]] std::string report_text(const StudyReport& report);

/// Writes report.html into `dir`, and each figure with its script and data into dir/figures.
void write_report_page(const std::filesystem::path& dir, const StudyReport& report);

/// The fits to one sample, best first, for a terminal.
[[nodiscard]] std::string fits_text(const SampleFits& fits);

/// Throws std::runtime_error, with the remedy, if gnuplot cannot be started.
void check_gnuplot();

}  // namespace endorange
