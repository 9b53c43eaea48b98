#include "clean/clean_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "storage/archive.hpp"

namespace endorange {
namespace {

/// No tissue is faster than light, whatever a trace lost in noise may say.
PermittivityPoint permittivity_point(double depth_m, double tissue_path_m) {
  return {.depth_m = depth_m, .permittivity = std::pow(std::max(tissue_path_m / depth_m, 1.0), 2)};
}

/// The calibration takes medians at each depth. Where every body has a depth of its own, the samples are
/// pooled into a few bands, at their mean depth.
void share_depths(std::vector<PathSample>& samples) {
  constexpr std::size_t most_depths = 100, bands = 6;
  std::map<double, std::set<std::size_t>> bodies_at;
  for (const PathSample& sample : samples) bodies_at[sample.depth_m].insert(sample.body);
  const bool unshared =
      std::ranges::all_of(bodies_at, [](const auto& depth) { return depth.second.size() == 1; });
  const bool one_body =
      std::ranges::all_of(samples, [&](const PathSample& sample) { return sample.body == samples[0].body; });
  if (one_body || bodies_at.size() < 2 * bands || (!unshared && bodies_at.size() <= most_depths)) return;
  std::ranges::stable_sort(samples, {}, &PathSample::depth_m);
  for (std::size_t band = 0; band < bands; ++band) {
    const std::size_t first = band * samples.size() / bands;
    const auto pooled = std::span(samples).subspan(first, (band + 1) * samples.size() / bands - first);
    double mean_m = 0;
    for (const PathSample& sample : pooled) mean_m += sample.depth_m / static_cast<double>(pooled.size());
    for (PathSample& sample : pooled) sample.depth_m = mean_m;
  }
}

}  // namespace

CleanEstimator::CleanEstimator(const CleanSettings& settings, const ReceiverModel& receiver)
    : PoyntingEstimator(receiver), settings_(settings), clean_(settings, receiver) {}

double CleanEstimator::tissue_path_m(const Reception& reception) const {
  return speed_of_light_m_per_s * clean_.arrival_s(reception.poynting_w_per_m2) - reception.air_path_m;
}

std::size_t CleanEstimator::wanted_rows(std::size_t distinct_rows) const {
  // With 50 rows at a height its calibration adds under 2 % to the error.
  constexpr std::size_t draws = 5, fewest = 800, plenty = 6000;
  return std::max(std::clamp(draws * distinct_rows, fewest, plenty), distinct_rows);
}

TrainingOutcome CleanEstimator::fit(std::span<const TrainingSweep> sweeps, RandomEngine& /*random*/) {
  std::vector<PathSample> samples;
  for (const TrainingSweep& sweep : sweeps) {
    for (const TrainingRow& row : sweep.rows) {
      samples.push_back({.depth_m = sweep.depth_m,
                         .height_m = row.reception.height_m,
                         .path_m = tissue_path_m(row.reception),
                         .body = sweep.body});
    }
  }
  share_depths(samples);
  if (settings_.calibrate_heights) heights_ = HeightCalibration(samples);
  points_.clear();
  for (const auto& [known_depth_m, path_m] : heights_.paths_by_depth(samples)) {
    points_.push_back(permittivity_point(known_depth_m, path_m));
  }
  curve_ = fit_depth_curve(points_, settings_);
  return {.rows = static_cast<int>(samples.size())};
}

std::vector<double> CleanEstimator::depths_m(std::span<const Reception> sweep) const {
  std::vector<double> found_m(sweep.size());
  std::ranges::transform(sweep, found_m.begin(), [&](const Reception& reception) {
    return curve_.depth_m(heights_.typical_path_m(tissue_path_m(reception), reception.height_m));
  });
  return found_m;
}

void CleanEstimator::persist(ModelArchive& archive, std::size_t /*receivers*/) {
  heights_.persist(archive);
  archive.numbers("clean/curve", curve_.shallowest_m, curve_.deepest_m, curve_.line_offset_m,
                  curve_.line_slope);
  archive.rows("clean/sines", curve_.sines, [](SineTerm& sine) {
    return std::array{&sine.amplitude, &sine.rate_rad_per_m, &sine.phase_rad};
  });
}

PermittivityProfile CleanEstimator::permittivity() const {
  constexpr int steps = 100;
  PermittivityProfile profile{
      .measured = points_, .fitted = {}, .sine_terms = static_cast<int>(curve_.sines.size())};
  for (int step = 0; step <= steps; ++step) {
    const double at_m = std::lerp(curve_.shallowest_m, curve_.deepest_m, 1.0 * step / steps);
    profile.fitted.push_back(permittivity_point(at_m, curve_.tissue_path_m(at_m)));
  }
  return profile;
}

}  // namespace endorange
