#pragma once

#include <cstddef>
#include <vector>

namespace endorange {

/// Distinct values in rising order, each with its count, so that rounded data cost little however many.
struct Sample {
  std::vector<double> values;
  std::vector<double> counts;
  double size = 0;

  /// `value` is no smaller than any added before.
  void add(double value, double count);

  [[nodiscard]] double lowest() const { return values.front(); }
  [[nodiscard]] double highest() const { return values.back(); }
  [[nodiscard]] double largest_magnitude() const;

  template <class Function>
  [[nodiscard]] double mean_of(const Function& function) const {
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) sum += counts[i] * function(values[i]);
    return sum / size;
  }

  /// The same counts, with other values, which need not rise.
  template <class Function>
  [[nodiscard]] Sample mapped(const Function& function) const {
    Sample result = *this;
    for (double& value : result.values) value = function(value);
    return result;
  }

  [[nodiscard]] double mean() const;
  [[nodiscard]] double variance() const;  ///< Divided by n.
};

[[nodiscard]] Sample make_sample(std::vector<double> values);

}  // namespace endorange
