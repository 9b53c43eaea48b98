#pragma once

#include <Eigen/Core>

namespace endorange {

/// Training data, with one noise draw of one run in each column.
struct FeatureRows {
  Eigen::MatrixXf features;
  Eigen::VectorXf depths_m;
  Eigen::Index runs = 0;  ///< Draws of one run tell less than as many runs.

  void append(const FeatureRows& more) {
    const Eigen::Index added = more.depths_m.size();
    features.conservativeResize(Eigen::NoChange, features.cols() + added);
    features.rightCols(added) = more.features;
    depths_m.conservativeResize(depths_m.size() + added);
    depths_m.tail(added) = more.depths_m;
  }
};

}  // namespace endorange
