#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "endorange/postproc/statistics/scores.hpp"
#include "endorange/ranging/prediction.hpp"
#include "endorange/report/report.hpp"

namespace endorange {

struct PredictionRow {
  std::string file;  ///< The first of the measurement's.
  std::optional<double> true_depth_m;
  Prediction prediction;
  std::optional<double> error_m{};  ///< Only if it is scored: known, unflagged and no reference.
};

struct PredictionReport {
  std::vector<PredictionRow> rows;
  std::optional<ErrorScore> score_mm;
  std::size_t covered = 0;  ///< Scored rows whose interval holds the true depth.
  std::vector<StudyFact> facts;
};

[[nodiscard]] std::string prediction_text(const Prediction& prediction);
[[nodiscard]] nlohmann::ordered_json prediction_json(const Prediction& prediction);

[[nodiscard]] std::string report_text(const PredictionReport& report);
[[nodiscard]] nlohmann::ordered_json report_json(const PredictionReport& report);

/// The page, its figures and tables, and summary.json.
void write_report(const std::filesystem::path& dir, const PredictionReport& report);

}  // namespace endorange
