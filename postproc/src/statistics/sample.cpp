#include "statistics/sample.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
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
  boost::sort::pdqsort_branchless(values.begin(), values.end());
  const std::size_t size = values.size();
  if (std::ranges::adjacent_find(values) == values.end())
    return {std::move(values), std::vector(size, 1.0), static_cast<double>(size)};
  Sample sample;
  for (const double value : values) sample.add(value, 1);
  return sample;
}

}  // namespace endorange
