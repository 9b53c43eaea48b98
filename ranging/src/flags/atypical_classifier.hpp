#pragma once

#include <Eigen/Core>
#include <optional>

#include "features/feature_network.hpp"
#include "features/whitening.hpp"

namespace endorange {

/// Tells the training's bodies from atypical ones, having seen both. It finds differences that are too small,
/// beside noise and gain errors, for FeatureDensity. Until it is trained, nothing is atypical.
class AtypicalClassifier {
 public:
  /// Takes as many usual rows as there are atypical ones.
  void train(const FeatureRows& usual, const FeatureRows& atypical, RandomEngine random);

  /// Sets the limit from features that should pass, of runs that train() has not seen.
  void calibrate(const Eigen::MatrixXf& features, std::size_t runs);

  [[nodiscard]] bool is_atypical(const Eigen::VectorXf& features) const {
    return network_ && log_odds(features)(0) > limit_;
  }

  void persist(ModelArchive& archive, Eigen::Index features);

 private:
  [[nodiscard]] Eigen::ArrayXf log_odds(const Eigen::Ref<const Eigen::MatrixXf>& features) const {
    return network_->respond(whitening_(features)).estimates;
  }

  Whitening whitening_;
  std::optional<FeatureNetwork> network_;
  double limit_ = 0;
};

}  // namespace endorange
