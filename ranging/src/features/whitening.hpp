#pragma once

#include <Eigen/Core>
#include <string>

#include "features/feature_rows.hpp"

namespace endorange {

class ModelArchive;

/// Makes features uncorrelated and of unit spread: the depth hides in small differences between features that
/// rise and fall together. It is triangular, so each result is a feature less what those before it expect.
class Whitening {
 public:
  void fit(const FeatureRows& rows);

  [[nodiscard]] Eigen::MatrixXf operator()(const Eigen::Ref<const Eigen::MatrixXf>& features) const {
    return matrix_ * (features.colwise() - mean_);
  }

  void persist(ModelArchive& archive, const std::string& group, Eigen::Index features);

 private:
  Eigen::VectorXf mean_;
  Eigen::MatrixXf matrix_;
};

}  // namespace endorange
