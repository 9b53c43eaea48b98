#pragma once

#include <Eigen/Core>
#include <vector>

#include "features/feature_rows.hpp"

namespace endorange {

class ModelArchive;

/// Tells whether features are like those of the training, by a mixture of Gaussians.
class FeatureDensity {
 public:
  void fit(const FeatureRows& rows);

  /// Sets the limit from features that should pass, best of runs that fit() has not seen.
  void calibrate(const Eigen::MatrixXf& features, std::size_t runs);

  [[nodiscard]] bool is_typical(const Eigen::VectorXf& features) const {
    return deviance(features) <= limit_;
  }

  void persist(ModelArchive& archive, Eigen::Index features);

 private:
  /// Twice the negative logarithm of the likeliest Gaussian's density, but for a constant.
  [[nodiscard]] double deviance(const Eigen::VectorXf& features) const;

  Eigen::MatrixXf centres_;  ///< One in each column.
  Eigen::MatrixXf roots_;    ///< The covariances' lower Cholesky factors, side by side.
  double limit_ = 0;
};

}  // namespace endorange
