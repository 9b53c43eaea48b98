#pragma once

#include <Eigen/Core>
#include <vector>

#include "endorange/support/random.hpp"

namespace endorange {

/// One layer of tanh units and a linear output. Biases are weights on an input that is always 1.
struct Network {
  Eigen::MatrixXd hidden;   ///< Units × inputs.
  Eigen::MatrixXd context;  ///< Units × units in an Elman network, otherwise units × 0.
  Eigen::VectorXd output;   ///< One for each unit.
  Eigen::VectorXd direct;   ///< From the leading inputs to the output: all in a cascade, otherwise the bias.
};

struct NetworkShape {
  Eigen::Index inputs = 0;  ///< With the constant, which comes first.
  Eigen::Index units = 0;
  bool cascade = false;
  bool recurrent = false;
};

/// Small weights, so that training starts from a nearly linear function. `input_norm` is the typical
/// length of an input vector.
[[nodiscard]] Network random_network(const NetworkShape& shape, double input_norm, RandomEngine& random);

/// One sample in each column.
struct NetworkInputs {
  Eigen::MatrixXd values;
  std::vector<bool> starts_sequence;  ///< The context is zero at these samples.
};

/// One sample in each column.
struct Activations {
  Eigen::MatrixXd hidden;
  Eigen::MatrixXd context;  ///< What each sample was handed by the one before; no rows unless recurrent.
  Eigen::VectorXd output;
};

[[nodiscard]] Activations activate(const Network& network, const NetworkInputs& inputs);

/// How many samples, up to one of `inputs`, give its output to this root mean square. A context that fades
/// makes them far fewer than a sequence has.
[[nodiscard]] std::size_t memory_of(const Network& network, NetworkInputs inputs, double tolerance);

}  // namespace endorange
