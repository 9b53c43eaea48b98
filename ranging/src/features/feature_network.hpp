#pragma once

#include <Eigen/Core>
#include <string>

#include "endorange/ranging/dense_network.hpp"
#include "endorange/support/random.hpp"

namespace endorange {

class ModelArchive;

/// Three layers of smooth units, trained to give a target and the logarithm of its likely error, or else the
/// logarithm of the odds of a class.
/// Matrices have one sample in each column.
class FeatureNetwork {
 public:
  static constexpr Eigen::Index units = 128;
  static constexpr int epochs = 8;

  explicit FeatureNetwork(Eigen::Index inputs);

  enum class Target {
    number,    ///< Of about unit spread.
    yes_or_no  ///< 1 or 0.
  };

  /// By Adam, from random weights.
  void train(const Eigen::MatrixXf& inputs, const Eigen::VectorXf& targets, RandomEngine random,
             Target kind = Target::number);

  struct Response {
    Eigen::MatrixXf last_units;
    Eigen::ArrayXf estimates;
    Eigen::ArrayXf log_spreads;
  };
  [[nodiscard]] Response respond(const Eigen::Ref<const Eigen::MatrixXf>& inputs) const;

  /// For each layer: each input's weights, and then the biases.
  void persist(ModelArchive& archive, const std::string& name);

 private:
  DenseNetwork network_;
};

}  // namespace endorange
