#include "statistics/sample.hpp"

#include <algorithm>
#include <cmath>

namespace endorange {

void Sample::add(double value, double count) {
  if (values.empty() || value != values.back()) {
    values.push_back(value);
    counts.push_back(0);
  }
  counts.back() += count;
  size += count;
}

double Sample::largest_magnitude() const { return std::max(std::abs(lowest()), std::abs(highest())); }

double Sample::mean() const {
  // Summing differences keeps the digits of a narrow sample far from zero.
  const double pivot = values[values.size() / 2];
  return pivot + mean_of([pivot](double x) { return x - pivot; });
}

double Sample::variance() const {
  return mean_of([centre = mean()](double x) { return (x - centre) * (x - centre); });
}

Sample make_sample(std::vector<double> values) {
  std::ranges::sort(values);
  Sample sample;
  sample.values.reserve(values.size());
  sample.counts.reserve(values.size());
  for (const double value : values) sample.add(value, 1);
  return sample;
}

}  // namespace endorange
