// Highway compiles this file once for each instruction set.

#include "statistics/array_math.hpp"

#include <algorithm>
#include <array>
#include <vector>

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "statistics/array_math.cpp"
#include <hwy/foreach_target.h>
// The rest of Highway must follow that.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace endorange::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr std::size_t lanes = hn::MaxLanes(d);

/// With zeros beyond the end.
HWY_INLINE Vector load_at(std::span<const double> values, std::size_t first) {
  if (first + lanes <= values.size()) return hn::LoadU(d, values.data() + first);
  std::array<double, lanes> padded{};
  for (std::size_t i = first; i < values.size(); ++i) padded[i - first] = values[i];
  return hn::LoadU(d, padded.data());
}

HWY_INLINE void store_at(Vector vector, std::span<double> values, std::size_t first) {
  if (first + lanes <= values.size()) return hn::StoreU(vector, d, values.data() + first);
  std::array<double, lanes> padded{};
  hn::StoreU(vector, d, padded.data());
  for (std::size_t i = first; i < values.size(); ++i) values[i] = padded[i - first];
}

void exp_vectors(std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); i += lanes) store_at(hn::Exp(d, load_at(values, i)), values, i);
}

void log_vectors(std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); i += lanes) store_at(hn::Log(d, load_at(values, i)), values, i);
}

void log1p_vectors(std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); i += lanes)
    store_at(hn::Log1p(d, load_at(values, i)), values, i);
}

PowerSums power_sums_of_vectors(const Sample& sample, double rate) {
  Vector total = hn::Zero(d), first = total, second = total;
  for (std::size_t i = 0; i < sample.values.size(); i += lanes) {
    const Vector x = load_at(sample.values, i);
    Vector weight = load_at(sample.counts, i);
    if (rate != 0) weight = hn::Mul(weight, hn::Exp(d, hn::Mul(hn::Set(d, -rate), x)));
    total = hn::Add(total, weight);
    first = hn::MulAdd(weight, x, first);
    second = hn::MulAdd(hn::Mul(weight, x), x, second);
  }
  return {hn::GetLane(hn::SumOfLanes(d, total)), hn::GetLane(hn::SumOfLanes(d, first)),
          hn::GetLane(hn::SumOfLanes(d, second))};
}

/// Horner's rule in `scale` times each value. Two vectors at once hide the latency of each step.
void polynomial_vectors(std::span<double> values, double scale, std::span<const double> coefficients) {
  for (std::size_t i = 0; i < values.size(); i += 2 * lanes) {
    const Vector left = hn::Mul(hn::Set(d, scale), load_at(values, i));
    const Vector right = hn::Mul(hn::Set(d, scale), load_at(values, i + lanes));
    Vector left_sum = hn::Zero(d), right_sum = left_sum;
    for (std::size_t k = coefficients.size(); k-- > 0;) {
      left_sum = hn::MulAdd(left_sum, left, hn::Set(d, coefficients[k]));
      right_sum = hn::MulAdd(right_sum, right, hn::Set(d, coefficients[k]));
    }
    store_at(left_sum, values, i);
    store_at(right_sum, values, i + lanes);
  }
}

}  // namespace
}  // namespace endorange::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace endorange {

HWY_EXPORT(exp_vectors);
HWY_EXPORT(log_vectors);
HWY_EXPORT(log1p_vectors);
HWY_EXPORT(power_sums_of_vectors);
HWY_EXPORT(polynomial_vectors);

void exp_each(std::span<double> values) { HWY_DYNAMIC_DISPATCH(exp_vectors)(values); }
void log_each(std::span<double> values) { HWY_DYNAMIC_DISPATCH(log_vectors)(values); }
void log1p_each(std::span<double> values) { HWY_DYNAMIC_DISPATCH(log1p_vectors)(values); }

PowerSums power_sums(const Sample& sample, double rate) {
  return HWY_DYNAMIC_DISPATCH(power_sums_of_vectors)(sample, rate);
}

void power_series_each(std::span<double> values, const std::function<double(double)>& ratio) {
  // The terms at the largest x serve as coefficients, since the true ones would underflow.
  const double largest = std::max(1.0, std::ranges::max(values));
  std::vector<double> terms{1};
  for (double sum = 1; terms.back() > 1e-17 * sum; sum += terms.back())
    terms.push_back(terms.back() * largest * ratio(static_cast<double>(terms.size())));
  HWY_DYNAMIC_DISPATCH(polynomial_vectors)(values, 1 / largest, terms);
}

}  // namespace endorange
#endif
