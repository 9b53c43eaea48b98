#pragma once

#include <string>

namespace endorange {

/// One estimate on a test row: a line of errors.csv.
struct RangeError {
  std::string estimator;
  std::string protocol;
  int fold = 0;
  std::string run;  ///< The run file's name.
  std::string body;
  int receiver = 0;
  int noise_draw = 0;
  double depth_m = 0;
  double estimate_m = 0;

  [[nodiscard]] double error_m() const { return estimate_m - depth_m; }
};

}  // namespace endorange
