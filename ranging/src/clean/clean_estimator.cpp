#include "clean/clean_estimator.hpp"

#include <algorithm>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <map>

namespace endorange {
namespace {

/// No tissue is faster than light, whatever a trace lost in noise may say.
PermittivityPoint permittivity_point(double depth_m, double tissue_path_m) {
  return {.depth_m = depth_m, .permittivity = std::pow(std::max(tissue_path_m / depth_m, 1.0), 2)};
}

}  // namespace

CleanEstimator::CleanEstimator(const CleanSettings& settings, const ReceiverModel& receiver)
    : settings_(settings), clean_(settings, receiver) {}

double CleanEstimator::tissue_path_m(const Reception& reception) const {
  return speed_of_light_m_per_s * clean_.arrival_s(reception.poynting_w_per_m2) - reception.air_path_m;
}

TrainingEffort CleanEstimator::train(std::span<const TrainingSweep> sweeps, RandomEngine& /*random*/) {
  TrainingEffort effort;
  std::map<double, std::vector<double>> paths_by_depth;
  for (const TrainingSweep& sweep : sweeps) {
    for (const TrainingRow& row : sweep.rows) {
      paths_by_depth[sweep.depth_m].push_back(tissue_path_m(row.reception));
      ++effort.rows;
    }
  }
  points_.clear();
  for (auto& [known_depth_m, paths_m] : paths_by_depth) {
    // The median, since a weak receiver now and then locks on to noise.
    points_.push_back(permittivity_point(known_depth_m, boost::math::statistics::median(paths_m)));
  }
  curve_ = fit_depth_curve(points_, settings_);
  return effort;
}

double CleanEstimator::depth_m(std::span<const Reception> sweep) const {
  return curve_.depth_m(tissue_path_m(sweep.back()));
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
