#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "endorange/nlos/experiments.hpp"
#include "endorange/nlos/link_reader.hpp"
#include "endorange/report/report.hpp"

namespace endorange {

/// How LOS/NLOS classifiers scored on someone's links.
struct ClassifierReport {
  Experiment experiment = Experiment::evaluation;
  std::size_t los_rows = 0;
  std::size_t nlos_rows = 0;
  std::string group_column{};  ///< Empty if no groups are known.
  std::size_t groups = 0;
  std::size_t divided_groups = 0;  ///< Those with rows in more than one fold.
  std::string fold_column{};       ///< Empty if the program made the folds.
  std::size_t folds = 0;
  std::vector<TrialScore> scores{};
  std::vector<std::string> notices{};
  std::vector<Skipped> skipped{};
  std::vector<StudyFact> facts{};  ///< What reproduces it.
};

/// What limits the scores, the report's own notices included.
[[nodiscard]] std::vector<std::string> notice_sentences(const ClassifierReport& report);

[[nodiscard]] std::string report_text(const ClassifierReport& report);
void write_report_page(const std::filesystem::path& dir, const ClassifierReport& report);

}  // namespace endorange
