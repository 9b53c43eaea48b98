#pragma once

#include <nlohmann/json.hpp>

#include "endorange/postproc/statistics/sample_statistics.hpp"

namespace endorange {

/// {n, fits, not_applicable, ...}. Standard errors, like p-values, hold for independent values only.
[[nodiscard]] nlohmann::ordered_json fits_json(const SampleFits& fits, bool independent);

/// `json` with the score's keys added. `unit`, such as "_mm", ends the names of those that have one.
[[nodiscard]] nlohmann::ordered_json score_json(const ErrorScore& score, std::string_view unit,
                                                nlohmann::ordered_json json = {});

/// What every summary.json starts with.
[[nodiscard]] nlohmann::ordered_json summary_head_json();

/// Indented, and ending in a line break.
[[nodiscard]] std::string result_json_text(const nlohmann::ordered_json& json);

}  // namespace endorange
