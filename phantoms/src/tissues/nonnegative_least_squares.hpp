#pragma once

#include <array>

#include "endorange/solver/medium.hpp"

namespace endorange {

/// ε∞ - 1, σ and each pole's Δε.
inline constexpr int max_fit_unknowns = 2 + max_debye_poles;
using FitVector = std::array<double, max_fit_unknowns>;

/// AᵀA and Aᵀb of a least-squares problem with `unknowns` columns, none of them zero.
struct NormalEquations {
  int unknowns = 0;
  std::array<FitVector, max_fit_unknowns> gram{};
  FitVector projection{};
};

/// The x ≥ 0 that minimises |Ax - b|, by Lawson and Hanson's active set. Inactive unknowns are exactly 0.
[[nodiscard]] FitVector solve_nonnegative(const NormalEquations& equations);

}  // namespace endorange
