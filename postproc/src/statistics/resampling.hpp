#pragma once

#include <cstdint>
#include <optional>

#include "statistics/model.hpp"

namespace endorange {

/// The values origin + k step, for whole k. A step of 0 stands for no rounding.
struct RoundingGrid {
  double origin = 0;
  double step = 0;
};

/// The coarsest even grid that the values lie on. Without ties there is none that would affect a test.
[[nodiscard]] RoundingGrid find_rounding_grid(const Sample& sample);

/// The size and rounding of simulated samples whose A² is distributed like that of the real one.
struct ResamplePlan {
  std::int64_t size = 0;
  RoundingGrid grid;
};

[[nodiscard]] ResamplePlan plan_resamples(const Sample& sample, const RoundingGrid& grid);

/// The A² of a simulated sample against its own fit. Empty if, several times running, there is no such fit.
[[nodiscard]] std::optional<double> resampled_a2(const Distribution& distribution, const ResamplePlan& plan,
                                                 RandomEngine& engine);

}  // namespace endorange
