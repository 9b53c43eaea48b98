#pragma once

#include <cstdint>

#include "endorange/postproc/statistics/fits.hpp"

namespace endorange {

/// The case's [report] table.
struct ReportSettings {
  int resamples = FitSettings{}.resamples;  ///< Of the bootstrap test; 0 gives no p-values.
  int depth_resamples = 199;                ///< Of the tests of single depths, which are many.
  int tested_errors = 200;                  ///< The most independent errors in one test.
  std::uint64_t seed = FitSettings{}.seed;
};

}  // namespace endorange
