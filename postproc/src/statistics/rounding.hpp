#pragma once

#include <optional>
#include <vector>

#include "statistics/model.hpp"

namespace endorange {

/// Values within this part of a step are on the grid. It allows for steps printed with few digits.
inline constexpr double grid_tolerance = 0.02;

/// The values that were saved as one and the same.
struct RoundingCell {
  double low = 0;
  double value = 0;
  double high = 0;
  double count = 0;
};

struct Rounding {
  double step = 0;                    ///< Of an even grid. It is 0 if the steps differ, or there are none.
  std::vector<RoundingCell> cells{};  ///< In rising order; empty without rounding.
};

/// The coarsest even grid that the values lie on. If the steps between their ties differ, as with significant
/// digits or whole decibels, each cell reaches halfway to its neighbours. Without ties there is no rounding
/// that would affect a test.
[[nodiscard]] Rounding find_rounding(const Sample& sample);

struct UnroundedFit {
  Distribution distribution;
  double a2 = 0;
};

/// The fit to values that are drawn anew within their cells, by stochastic EM from `start`. If the family is
/// true, this A² is distributed like that of values that were never rounded. Empty if there is no such fit.
[[nodiscard]] std::optional<UnroundedFit> fit_unrounded(const Distribution& start, const Rounding& rounding,
                                                        RandomEngine& engine);

}  // namespace endorange
