#include "clean/height_calibration.hpp"

#include <boost/math/statistics/univariate_statistics.hpp>
#include <iterator>
#include <vector>

#include "storage/archive.hpp"

namespace endorange {
namespace {

/// For each value of the member `key`, the median of `value` over the samples that have it.
template <class Value>
std::map<double, double> medians_by(double PathSample::*key, std::span<const PathSample> samples,
                                    const Value& value) {
  std::map<double, std::vector<double>> groups;
  for (const PathSample& sample : samples) groups[sample.*key].push_back(value(sample));
  std::map<double, double> medians;
  for (auto& [group, values] : groups) medians[group] = boost::math::statistics::median(values);
  return medians;
}

}  // namespace

// Tukey's median polish.
HeightCalibration::HeightCalibration(std::span<const PathSample> samples) {
  constexpr int rounds = 3;
  for (int round = 0; round < rounds; ++round) {
    const std::map<double, double> typical_m = paths_by_depth(samples);
    excess_m_ = medians_by(&PathSample::height_m, samples, [&](const PathSample& sample) {
      return sample.path_m - typical_m.at(sample.depth_m);
    });
  }
}

void HeightCalibration::persist(ModelArchive& archive) {
  std::vector<std::pair<double, double>> rows(excess_m_.begin(), excess_m_.end());
  archive.rows("clean/height_and_excess_m", rows, [](auto& row) {
    return std::array{&row.first, &row.second};
  });
  excess_m_ = {rows.begin(), rows.end()};
}

double HeightCalibration::typical_path_m(double path_m, double height_m) const {
  if (excess_m_.empty()) return path_m;
  auto nearest = excess_m_.lower_bound(height_m);
  if (nearest == excess_m_.end() ||
      (nearest != excess_m_.begin() && height_m - std::prev(nearest)->first < nearest->first - height_m)) {
    --nearest;
  }
  return path_m - nearest->second;
}

std::map<double, double> HeightCalibration::paths_by_depth(std::span<const PathSample> samples) const {
  return medians_by(&PathSample::depth_m, samples, [this](const PathSample& sample) {
    return typical_path_m(sample.path_m, sample.height_m);
  });
}

}  // namespace endorange
