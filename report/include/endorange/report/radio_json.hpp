#pragma once

#include <nlohmann/json.hpp>

#include "endorange/report/radio_report.hpp"

namespace endorange {

/// Adds `ports`, `channel` and `link_budget` to a summary.
void add_radio_json(const RadioReport& radio, nlohmann::ordered_json& summary);

}  // namespace endorange
