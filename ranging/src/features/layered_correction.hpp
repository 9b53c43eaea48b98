#pragma once

#include <Eigen/Core>
#include <vector>

#include "features/array_features.hpp"

namespace endorange {

/// How simulated runs differ from a point dipole under the same layers, made flat. Applied to other flat
/// layers, it makes cheap training data that look like runs.
class LayeredCorrection {
 public:
  /// Learns from `runs`, which must have layered variations.
  LayeredCorrection(const Measurements& measurements, const std::vector<std::size_t>& runs,
                    const ReceiverList& receivers, const ArrayFeatures& features);

  /// The mean difference, mostly the antenna's: a factor for each receiver, component and frequency.
  [[nodiscard]] const std::vector<FieldSpectra>& transfer() const { return transfer_; }

  /// One draw of what the features differ by beyond that, through ribs, curvature and the like.
  [[nodiscard]] Eigen::VectorXf draw(RandomEngine& random) const;

 private:
  std::vector<FieldSpectra> transfer_;
  Eigen::VectorXf mean_;
  Eigen::MatrixXf deviations_;  ///< One for each run, over the root of their number.
  Eigen::VectorXf spreads_;
};

}  // namespace endorange
