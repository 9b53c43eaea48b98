#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "estimator/estimator.hpp"
#include "features/feature_network.hpp"
#include "features/feature_rows.hpp"
#include "features/whitening.hpp"

namespace endorange {

/// A Gaussian process whose mean, kernel and noise are learned by networks. The kernel is the inner product
/// of their last units, so the posterior is exact in a few hundred weights, however many rows there are.
class NetworkEnsemble {
 public:
  /// Uses OpenMP's threads, which do not change the result. The last feature is a delay, and `in_time` has
  /// some rows in which no clock offset spoils it.
  void train(FeatureRows rows, const FeatureRows& in_time, std::size_t networks, std::uint64_t seed);

  [[nodiscard]] DepthEstimate estimate(const Eigen::VectorXf& features) const;

  void persist(ModelArchive& archive, Eigen::Index features);

 private:
  struct Prior {
    Eigen::MatrixXf basis;
    Eigen::ArrayXf means;
    Eigen::ArrayXf variances;
  };

  [[nodiscard]] Eigen::MatrixXf inputs_for(const Eigen::Ref<const Eigen::MatrixXf>& features) const;
  [[nodiscard]] Prior prior(const Eigen::Ref<const Eigen::MatrixXf>& inputs) const;
  void condition(const Eigen::MatrixXf& inputs, const Eigen::VectorXf& targets, Eigen::Index runs);

  Whitening whitening_;
  double mean_depth_m_ = 0;
  double depth_spread_m_ = 1;
  std::vector<FeatureNetwork> networks_;
  Eigen::VectorXf weights_;
  Eigen::MatrixXf precision_root_;  ///< Lower Cholesky factor, of the weights' posterior.
};

}  // namespace endorange
