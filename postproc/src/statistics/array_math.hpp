#pragma once

// The inner loops of refitting, for the widest vectors that the processor has. Arguments must be finite.

#include <functional>
#include <span>

#include "statistics/sample.hpp"

namespace endorange {

void exp_each(std::span<double> values);    ///< Of values up to 700.
void log_each(std::span<double> values);    ///< Of positive values.
void log1p_each(std::span<double> values);  ///< Of values above -1.

/// The weighted sums of 1, x and x² over a sample.
struct PowerSums {
  double total = 0;
  double first = 0;
  double second = 0;

  [[nodiscard]] double mean() const { return first / total; }
  [[nodiscard]] double variance() const { return second / total - mean() * mean(); }
};

/// Each value weighs its count times exp(-rate x).
[[nodiscard]] PowerSums power_sums(const Sample& sample, double rate = 0);

/// Where a series' terms peak later than this, Boost's functions are as quick.
inline constexpr double longest_series = 200;

/// Replaces each x by 1 + r(1) x + r(1) r(2) x² + ..., where `ratio` gives r and is called in that order.
/// Nothing is negative, and the terms have one peak. Time grows with the largest x.
void power_series_each(std::span<double> values, const std::function<double(double)>& ratio);

}  // namespace endorange
