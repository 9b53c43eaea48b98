#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "network/network.hpp"

namespace endorange {

using SampleList = std::vector<Eigen::Index>;

struct Step {
  Network network;
  double expected_squared_error = 0;  ///< Summed over the samples, if the network were linear in its weights.
};

/// Least squares on a network's output, one iteration at a time. There are far more weights than samples,
/// so the step is solved in its dual form, Jᵀ (J Jᵀ + μ I)⁻¹ e, and J itself is never formed.
/// An Elman network's context counts as input.
class LevenbergMarquardt {
 public:
  /// Fits the samples listed; the others only pass on their context. Keeps a reference to `inputs`.
  LevenbergMarquardt(Network start, const NetworkInputs& inputs, Eigen::VectorXd targets, SampleList fitted);

  [[nodiscard]] const Network& network() const { return network_; }

  [[nodiscard]] double mean_squared_error(const SampleList& samples) const;

  /// None if rounding has made the system indefinite at this μ.
  [[nodiscard]] std::optional<Step> step(double damping);

  /// Raises μ until a step lowers the error, and takes it. False if there is no such step.
  bool iterate();

 private:
  Network network_;
  const NetworkInputs& inputs_;
  Eigen::VectorXd targets_;
  SampleList fitted_;
  Eigen::MatrixXd fitted_inputs_;
  Eigen::MatrixXd input_products_;  ///< Xᵀ X; only its lower half is filled.
  Eigen::MatrixXd system_;          ///< Room for each step's J Jᵀ + μ I.
  Activations activations_;
  double damping_;
};

}  // namespace endorange
