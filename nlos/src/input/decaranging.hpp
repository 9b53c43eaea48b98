#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "endorange/support/table.hpp"

namespace endorange {

struct NumberColumn {
  std::string name;
  std::vector<double> values{};
};

/// A row for each frame that was received without error. A log without accumulators lacks their columns.
struct DecaRangingLog {
  std::vector<NumberColumn> columns;
  std::vector<std::int64_t> lines;
  std::vector<SkippedLine> skipped;  ///< The first line of each other frame.
};

[[nodiscard]] bool is_decaranging_log(std::string_view text);

/// `prf_mhz` serves unless the log states its own.
[[nodiscard]] DecaRangingLog read_decaranging_log(std::string_view text, int prf_mhz);

}  // namespace endorange
