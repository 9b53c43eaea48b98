// A Rauch-Tung-Striebel smoother of position and velocity, repeated with Student's weights on the fixes.

#include <Eigen/Cholesky>
#include <algorithm>

#include "endorange/localization/fix.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

using Matrix6 = Eigen::Matrix<double, 6, 6>;

struct Motion {
  Eigen::Vector<double, 6> mean;
  Matrix6 covariance;
};

Eigen::Matrix3d covariance_of(const Fix& fix) {
  Eigen::Matrix3d covariance;
  for (int row = 0; row < 3; ++row) covariance.row(row) = as_vector(fix.covariance_m2[row]);
  return covariance;
}

/// A fix of weight 0 is passed over.
std::vector<Motion> smoothed_motion(std::span<const Fix> fixes, std::span<const double> weights,
                                    double step_m) {
  constexpr double persistence = 0.9;  // Of the velocity, from one fix to the next.
  const double step_variance_m2 = step_m * step_m / 3;
  Matrix6 advance = Matrix6::Identity(), disturbance = Matrix6::Zero();
  advance.topRightCorner<3, 3>().setIdentity();
  advance.bottomRightCorner<3, 3>() *= persistence;
  disturbance.diagonal().tail<3>().setConstant((1 - persistence * persistence) * step_variance_m2);

  Motion motion{Eigen::Vector<double, 6>::Zero(), Matrix6::Identity()};
  motion.mean.head<3>() = as_vector(std::ranges::find(fixes, RangeFlag::none, &Fix::flag)->position_m);
  motion.covariance.diagonal().tail<3>().setConstant(step_variance_m2);
  std::vector<Motion> predicted, filtered;
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    predicted.push_back(motion);
    if (weights[i] > 0) {
      const Eigen::Matrix3d spread =
          motion.covariance.topLeftCorner<3, 3>() + covariance_of(fixes[i]) / weights[i];
      const Eigen::Matrix<double, 6, 3> gain =
          spread.ldlt().solve(motion.covariance.topRows<3>()).transpose();
      motion.mean += gain * (as_vector(fixes[i].position_m) - motion.mean.head<3>());
      motion.covariance -= gain * spread * gain.transpose();
    }
    filtered.push_back(motion);
    motion = {advance * motion.mean, advance * motion.covariance * advance.transpose() + disturbance};
  }
  for (std::size_t i = fixes.size() - 1; i-- > 0;) {
    const Matrix6 gain =
        predicted[i + 1].covariance.ldlt().solve(advance * filtered[i].covariance).transpose();
    filtered[i].mean += gain * (filtered[i + 1].mean - predicted[i + 1].mean);
  }
  return filtered;
}

}  // namespace

std::vector<Fix> smooth_track(std::span<const Fix> fixes, double step_m) {
  constexpr int passes = 5;
  constexpr double degrees_of_freedom = 3;
  std::vector<Fix> track(fixes.begin(), fixes.end());
  std::vector<double> weights(fixes.size());
  std::ranges::transform(fixes, weights.begin(),
                         [](const Fix& fix) { return fix.flag == RangeFlag::none ? 1 : 0; });
  if (std::ranges::count(weights, 1) < 2) return track;
  for (int pass = 0; pass < passes; ++pass) {
    const std::vector<Motion> motion = smoothed_motion(fixes, weights, step_m);
    for (std::size_t i = 0; i < fixes.size(); ++i) {
      if (weights[i] == 0) continue;
      track[i].position_m = as_vec3(motion[i].mean.head<3>());
      const Eigen::Vector3d miss_m = as_vector(fixes[i].position_m) - motion[i].mean.head<3>();
      weights[i] = (degrees_of_freedom + 3) /
                   (degrees_of_freedom + miss_m.dot(covariance_of(fixes[i]).ldlt().solve(miss_m)));
    }
  }
  return track;
}

}  // namespace endorange
