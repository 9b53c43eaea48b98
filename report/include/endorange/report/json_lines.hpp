#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "endorange/support/constants.hpp"
#include "endorange/support/geometry.hpp"

namespace endorange {

using Json = nlohmann::ordered_json;

[[nodiscard]] inline std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

[[nodiscard]] inline double rounded(double number, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(number * scale) / scale;
}

/// To the picometre, which hides the rounding of the change of unit.
[[nodiscard]] inline double in_mm(double length_m) { return rounded(length_m / millimetre, 9); }
[[nodiscard]] inline Vec3 in_mm(const Vec3& lengths_m) {
  return {in_mm(lengths_m[0]), in_mm(lengths_m[1]), in_mm(lengths_m[2])};
}

[[nodiscard]] inline std::string bytes_text(std::uint64_t bytes) {
  const auto megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 1000 ? fmt::format("{:.0f} MB", std::ceil(megabytes))
                          : fmt::format("{:.1f} GB", megabytes / 1000);
}

}  // namespace endorange
