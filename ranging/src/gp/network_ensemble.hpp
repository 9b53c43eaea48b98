#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "estimator/estimator.hpp"
#include "features/feature_network.hpp"
#include "features/feature_rows.hpp"
#include "features/whitening.hpp"

namespace endorange {

/// Networks that each give a depth and its likely error. Their disagreement adds to that error.
class NetworkEnsemble {
 public:
  /// Uses OpenMP's threads, which do not change the result. The last feature is a delay, and `in_time` has
  /// some rows in which no clock offset spoils it.
  void train(FeatureRows rows, const FeatureRows& in_time, std::size_t networks, std::uint64_t seed);

  [[nodiscard]] DepthEstimate estimate(const Eigen::VectorXf& features) const;

  void persist(ModelArchive& archive, Eigen::Index features);

 private:
  [[nodiscard]] Eigen::MatrixXf inputs_for(const Eigen::Ref<const Eigen::MatrixXf>& features) const;

  Whitening whitening_;
  double mean_depth_m_ = 0;
  double depth_spread_m_ = 1;
  std::vector<FeatureNetwork> networks_;
  // Only files of version 1 have these: a Bayesian linear regression of the residue on the last units.
  Eigen::VectorXf weights_;
  Eigen::MatrixXf precision_root_;  ///< Lower Cholesky factor, of the weights' posterior.
};

}  // namespace endorange
