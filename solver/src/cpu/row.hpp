#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "axis_coefficients.hpp"

namespace endorange {

// A row is all cells at one (y, z). Its memory is a sequence of blocks, each a vector's worth of cells, with
// one vector for each quantity. The components that a neighbour in z reads share a cache line.
inline constexpr std::array<int, 3> e_slot{0, 1, 4};
inline constexpr std::array<int, 3> h_slot{2, 3, 5};
inline constexpr int field_slots = 6;
inline constexpr int pml_slots = 4;      ///< For each axis that absorbs: two for H, then two for E.
inline constexpr int stretch_slots = 6;  ///< A Stretch for H, then one for E.

struct Row;
struct RowContext;

/// Takes H and then E of row (j, k) one step on.
using RowKernel = void (*)(const RowContext& context, const Row* row, int j, int k);

struct Row {
  float* fields = nullptr;  ///< Ends with a block of zeros, the wall.
  /// The poles, then the PML memory of y, z and x; each only if the row has it.
  float* memory = nullptr;
  const std::uint32_t* media = nullptr;  ///< Three offsets into the table for each block; null in vacuum.
  RowKernel kernel = nullptr;
};

/// What all rows share.
struct RowContext {
  int blocks = 0;
  int first_plain_block = 0;  ///< Blocks before this one, and from `end_plain_block` on, absorb along x.
  int end_plain_block = 0;
  std::ptrdiff_t rows_per_plane = 0;
  const float* x_stretch = nullptr;
  const AxisCoefficients* y = nullptr;
  const AxisCoefficients* z = nullptr;
  const float* media_table = nullptr;
  std::array<float, max_debye_poles> pole_decay{};
};

/// The number of poles of a row that needs no media at all.
inline constexpr int vacuum_row = -1;

/// The kernels of one instruction set.
struct RowKernels {
  std::string instruction_set;
  int lanes = 0;
  RowKernel (*choose)(int poles, bool absorbs_y, bool absorbs_z) = nullptr;
};

/// For each instruction set that this processor has, the best first.
[[nodiscard]] std::vector<RowKernels> available_row_kernels();

}  // namespace endorange
