#include "divergence.hpp"

#include <cmath>

namespace endorange {
namespace {

/// Calls visit(cell, size of E) for every `stride`th cell along each axis.
template <class Visit>
void scan_e(const Engine& engine, const Index3& shape, int stride, const Visit& visit) {
  for (int k = stride / 2; k < shape[2]; k += stride) {
    for (int j = stride / 2; j < shape[1]; j += stride) {
      for (int i = stride / 2; i < shape[0]; i += stride) {
        float size = 0;
        for (int axis = 0; axis < 3; ++axis) size += std::abs(engine.value({{i, j, k}, Field::e, axis}));
        visit(Index3{i, j, k}, size);
      }
    }
  }
}

}  // namespace

bool has_diverged(const Engine& engine, const Index3& shape) {
  constexpr int stride = 12;
  constexpr float impossible_v_per_m = 1e20F;
  bool diverged = false;
  scan_e(engine, shape, stride, [&](const Index3& /*cell*/, float size) {
    if (std::isnan(size) || size > impossible_v_per_m) diverged = true;
  });
  return diverged;
}

Index3 strongest_cell(const Engine& engine, const Index3& shape) {
  Index3 strongest{};
  float largest = 0;
  std::array<std::int64_t, 3> overflowed_sum{};
  std::int64_t overflowed = 0;
  scan_e(engine, shape, 1, [&](const Index3& cell, float size) {
    if (!std::isfinite(size)) {
      ++overflowed;
      for (int axis = 0; axis < 3; ++axis) overflowed_sum[axis] += cell[axis];
    } else if (size > largest) {
      largest = size;
      strongest = cell;
    }
  });
  if (overflowed == 0) return strongest;
  for (int axis = 0; axis < 3; ++axis) {
    strongest[axis] = static_cast<int>((overflowed_sum[axis] + overflowed / 2) / overflowed);
  }
  return strongest;
}

}  // namespace endorange
