// Highway compiles this file once for each instruction set.

#include "endorange/ranging/dense_kernels.hpp"

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/dense_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace endorange::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr std::size_t lanes = hn::MaxLanes(d);

template <std::size_t Rows, std::size_t Vectors>
HWY_INLINE void multiply_tile(const MatrixProduct& p, std::size_t row, std::size_t column) {
  Vector sums[Rows][Vectors];  // NOLINT(modernize-avoid-c-arrays): std::array would drop the alignment.
  for (std::size_t v = 0; v < Vectors; ++v) {
    const Vector start = p.start == nullptr ? hn::Zero(d) : hn::Load(d, p.start + column + v * lanes);
    for (std::size_t r = 0; r < Rows; ++r) sums[r][v] = start;
  }
  const float* left = p.left + row * p.left_row_step;
  const float* right = p.right + column;
  for (std::size_t k = 0; k < p.depth; ++k) {
    for (std::size_t r = 0; r < Rows; ++r) {
      const Vector factor = hn::Set(d, left[r * p.left_row_step + k * p.left_depth_step]);
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[r][v] = hn::Add(sums[r][v], hn::Mul(factor, hn::Load(d, right + k * p.columns + v * lanes)));
      }
    }
  }
  for (std::size_t r = 0; r < Rows; ++r) {
    for (std::size_t v = 0; v < Vectors; ++v)
      hn::Store(sums[r][v], d, p.out + (row + r) * p.columns + column + v * lanes);
  }
}

template <std::size_t Vectors>
HWY_INLINE void multiply_strip(const MatrixProduct& product, std::size_t column) {
  std::size_t row = 0;
  for (; row + 4 <= product.rows; row += 4) multiply_tile<4, Vectors>(product, row, column);
  for (; row < product.rows; ++row) multiply_tile<1, Vectors>(product, row, column);
}

HWY_INLINE Vector sigmoid(Vector sum) {
  const Vector limited = hn::Min(hn::Max(sum, hn::Set(d, -sigmoid_limit)), hn::Set(d, sigmoid_limit));
  const Vector x = hn::Mul(limited, hn::Set(d, -1.F / (1 << sigmoid_squarings)));
  Vector power = hn::Set(d, exp_series[0]);
  for (std::size_t i = 1; i < exp_series.size(); ++i)
    power = hn::Add(hn::Mul(power, x), hn::Set(d, exp_series[i]));
  for (int i = 0; i < sigmoid_squarings; ++i) power = hn::Mul(power, power);
  return hn::Div(hn::Set(d, 1), hn::Add(hn::Set(d, 1), power));
}

HWY_INLINE Vector moving_mean(float* mean, Vector value, float beta) {
  const Vector result =
      hn::Add(hn::Mul(hn::Set(d, beta), hn::Load(d, mean)), hn::Mul(hn::Set(d, 1 - beta), value));
  hn::Store(result, d, mean);
  return result;
}

}  // namespace

void multiply_kernel(const MatrixProduct& given) {
  const MatrixProduct product = given;  // A copy that the stores cannot change.
  std::size_t column = 0;
  if constexpr (lanes == 16) {  // AVX-512 has twice as many registers.
    for (; column + 4 * lanes <= product.columns; column += 4 * lanes) multiply_strip<4>(product, column);
  }
  for (; column + 2 * lanes <= product.columns; column += 2 * lanes) multiply_strip<2>(product, column);
  if (column < product.columns) multiply_strip<1>(product, column);
}

void units_kernel(UnitKind kind, float* sums, std::size_t count, float* slopes) {
  const Vector one = hn::Set(d, 1), half = hn::Set(d, 0.5F);
  for (std::size_t i = 0; i < count; i += lanes) {
    const Vector sum = hn::Load(d, sums + i);
    Vector out = hn::Max(sum, hn::Zero(d)), slope = hn::IfThenElseZero(hn::Gt(sum, hn::Zero(d)), one);
    if (kind == UnitKind::sigmoid) {
      out = sigmoid(sum);
      slope = hn::Mul(out, hn::Sub(one, out));
    } else if (kind == UnitKind::smooth_ramp) {
      const Vector bounded = hn::Div(sum, hn::Sqrt(hn::Add(one, hn::Mul(sum, sum))));
      out = hn::Mul(sum, hn::Add(half, hn::Mul(half, bounded)));
      slope = hn::Add(half, hn::Mul(bounded, hn::Sub(one, hn::Mul(half, hn::Mul(bounded, bounded)))));
    }
    hn::Store(out, d, sums + i);
    if (slopes != nullptr) hn::Store(slope, d, slopes + i);
  }
}

void elements_kernel(float* values, const float* factors, std::size_t count) {
  for (std::size_t i = 0; i < count; i += lanes)
    hn::Store(hn::Mul(hn::Load(d, values + i), hn::Load(d, factors + i)), d, values + i);
}

void adam_kernel(float rate, const AlignedFloats& gradient, AdamState& state, AlignedFloats& parameters) {
  constexpr float beta1 = 0.9F;
  constexpr float beta2 = 0.999F;
  constexpr float epsilon = 1e-8F;
  state.beta1_power *= beta1;
  state.beta2_power *= beta2;
  const Vector step = hn::Set(d, static_cast<float>(rate / (1 - state.beta1_power)));
  const Vector unbias = hn::Set(d, static_cast<float>(1 / (1 - state.beta2_power)));
  for (std::size_t i = 0; i < parameters.size(); i += lanes) {
    const Vector slope = hn::Load(d, &gradient[i]);
    const Vector mean = moving_mean(&state.mean[i], slope, beta1);
    const Vector mean_square = moving_mean(&state.mean_square[i], hn::Mul(slope, slope), beta2);
    const Vector size = hn::Add(hn::Sqrt(hn::Mul(mean_square, unbias)), hn::Set(d, epsilon));
    hn::Store(hn::Sub(hn::Load(d, &parameters[i]), hn::Div(hn::Mul(step, mean), size)), d, &parameters[i]);
  }
}

float distances_kernel(const float* block, const double* point, std::size_t width, float* distances) {
  constexpr std::size_t vectors = points_in_block / lanes;
  Vector sums[vectors];  // NOLINT(modernize-avoid-c-arrays): as above.
  for (Vector& sum : sums) sum = hn::Zero(d);
  for (std::size_t i = 0; i < width; ++i) {
    const Vector value = hn::Set(d, static_cast<float>(point[i]));
    for (std::size_t v = 0; v < vectors; ++v) {
      const Vector gap = hn::Sub(hn::Load(d, block + i * points_in_block + v * lanes), value);
      sums[v] = hn::Add(sums[v], hn::Mul(gap, gap));
    }
  }
  Vector least = sums[0];
  for (std::size_t v = 0; v < vectors; ++v) {
    hn::StoreU(sums[v], d, distances + v * lanes);
    least = hn::Min(least, sums[v]);
  }
  return hn::GetLane(hn::MinOfLanes(d, least));
}

}  // namespace endorange::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace endorange {

HWY_EXPORT(multiply_kernel);
HWY_EXPORT(units_kernel);
HWY_EXPORT(elements_kernel);
HWY_EXPORT(adam_kernel);
HWY_EXPORT(distances_kernel);

void multiply_matrices(const MatrixProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_kernel)(product); }

void apply_units(UnitKind kind, float* sums, std::size_t count, float* slopes) {
  HWY_DYNAMIC_DISPATCH(units_kernel)(kind, sums, count, slopes);
}

void multiply_elements(float* values, const float* factors, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(elements_kernel)(values, factors, count);
}

void adam_step(float rate, const AlignedFloats& gradient, AdamState& state, AlignedFloats& parameters) {
  HWY_DYNAMIC_DISPATCH(adam_kernel)(rate, gradient, state, parameters);
}

float squared_distances(const float* block, const double* point, std::size_t width, float* distances) {
  return HWY_DYNAMIC_DISPATCH(distances_kernel)(block, point, width, distances);
}

}  // namespace endorange
#endif
