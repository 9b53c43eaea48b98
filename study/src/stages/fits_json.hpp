#pragma once

#include <nlohmann/json.hpp>

#include "endorange/postproc/statistics/fits.hpp"

namespace endorange {

/// {n, fits, not_applicable, ...}. Standard errors, like p-values, hold for independent values only.
[[nodiscard]] nlohmann::ordered_json fits_json(const SampleFits& fits, bool independent);

/// Indented, and ending in a line break.
[[nodiscard]] std::string result_json_text(const nlohmann::ordered_json& json);

}  // namespace endorange
