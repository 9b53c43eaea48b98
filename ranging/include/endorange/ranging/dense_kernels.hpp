#pragma once

#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <vector>

namespace endorange {

// The dense networks' inner loops, for the widest vectors that the processor has. Each sum runs in one order,
// and no multiplication is fused with an addition, so all processors and the exported C give the same bits.

/// Rows of floats are padded to a multiple of this, and aligned to as many.
inline constexpr std::size_t float_block = 16;
using AlignedFloats =
    std::vector<float, boost::alignment::aligned_allocator<float, float_block * sizeof(float)>>;

[[nodiscard]] constexpr std::size_t padded_floats(std::size_t count) {
  return (count + float_block - 1) / float_block * float_block;
}

/// out[r][c] = start[c] + Σ left(r, k) right[k][c], over k below `depth`.
struct MatrixProduct {
  const float* left = nullptr;
  std::size_t left_row_step = 0;
  std::size_t left_depth_step = 1;
  const float* right = nullptr;
  const float* start = nullptr;  ///< Null for zeros.
  float* out = nullptr;
  std::size_t rows = 0;
  std::size_t depth = 0;
  std::size_t columns = 0;  ///< Padded.
};

void multiply_matrices(const MatrixProduct& product);

enum class UnitKind {
  sigmoid,
  relu,
  smooth_ramp  ///< x (1 + x / √(1 + x²)) / 2, which fits smooth functions a tenth better than a kink.
};

/// The sigmoid is 1 / (1 + p(-x / 32)^32), within 2e-6: p is the series of exp, by these coefficients from
/// the highest power down, and x is cut off at ±`sigmoid_limit`. It needs no mathematical library.
inline constexpr std::array<float, 7> exp_series{1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 1.F / 2, 1.F, 1.F};
inline constexpr int sigmoid_squarings = 5;
inline constexpr float sigmoid_limit = 16;

/// Turns sums into the units' outputs. Unless `slopes` is null, it gets their derivatives.
void apply_units(UnitKind kind, float* sums, std::size_t count, float* slopes = nullptr);

void multiply_elements(float* values, const float* factors, std::size_t count);

/// Kingma and Ba's update, with β₁ = 0.9, β₂ = 0.999 and ε = 1e-8.
struct AdamState {
  AlignedFloats mean;
  AlignedFloats mean_square;
  double beta1_power = 1;
  double beta2_power = 1;
};

void adam_step(float rate, const AlignedFloats& gradient, AdamState& state, AlignedFloats& parameters);

/// Points are kept in blocks of this many, feature by feature.
inline constexpr std::size_t points_in_block = 2 * float_block;

/// From `point` to each of a block's. Returns the least.
float squared_distances(const float* block, const double* point, std::size_t width, float* distances);

}  // namespace endorange
