#include "features/whitening.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "storage/archive.hpp"

namespace endorange {

void Whitening::fit(const FeatureRows& rows) {
  constexpr float least_spread = 1e-3F;
  constexpr Eigen::Index most_rows = 8000;
  const Eigen::Index size = rows.features.rows();
  // Fewer runs than features leave directions empty that a new body will fill, and those must not be
  // magnified.
  const float crowding = 0.3F * static_cast<float>(size) / static_cast<float>(rows.runs);
  const float ridge = std::clamp(crowding * crowding, 1e-3F, 1.0F);
  Eigen::MatrixXf sample = rows.features.leftCols(std::min(rows.features.cols(), most_rows));
  mean_ = sample.rowwise().mean();
  sample.colwise() -= mean_;
  Eigen::MatrixXf covariance = sample * sample.transpose() / static_cast<float>(sample.cols());
  covariance.diagonal().array() += ridge * covariance.diagonal().array() + least_spread * least_spread;
  matrix_ = covariance.llt().matrixL().solve(Eigen::MatrixXf::Identity(size, size));
}

void Whitening::persist(ModelArchive& archive, const std::string& group, Eigen::Index features) {
  archive.matrix(group + "/feature_mean", mean_, features, 1);
  archive.matrix(group + "/whitening", matrix_, features, features);
}

}  // namespace endorange
