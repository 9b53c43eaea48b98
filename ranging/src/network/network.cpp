#include "network/network.hpp"

#include <boost/random/normal_distribution.hpp>
#include <cmath>

namespace endorange {
namespace {

/// tanh, by the exponential, which Eigen vectorises for doubles.
void squash(Eigen::Ref<Eigen::MatrixXd> sums) { sums = 1 - 2 / ((2 * sums.array()).exp() + 1); }

}  // namespace

Network random_network(const NetworkShape& shape, double input_norm, RandomEngine& random) {
  constexpr double typical_sum = 0.5;
  boost::normal_distribution<> normal;
  Network network{.hidden = Eigen::MatrixXd(shape.units, shape.inputs),
                  .context = Eigen::MatrixXd::Zero(shape.units, shape.recurrent ? shape.units : 0),
                  .output = Eigen::VectorXd(shape.units),
                  .direct = Eigen::VectorXd::Zero(shape.cascade ? shape.inputs : 1)};
  for (double& weight : network.hidden.reshaped()) weight = typical_sum / input_norm * normal(random);
  for (double& weight : network.output) {
    weight = typical_sum / std::sqrt(static_cast<double>(shape.units)) * normal(random);
  }
  return network;
}

Activations activate(const Network& network, const NetworkInputs& inputs) {
  const Eigen::Index samples = inputs.values.cols();
  Activations result{.hidden = network.hidden * inputs.values,
                     .context = Eigen::MatrixXd::Zero(network.context.cols(), samples),
                     .output = inputs.values.topRows(network.direct.size()).transpose() * network.direct};
  if (network.context.cols() == 0) {
    squash(result.hidden);
  } else {
    for (Eigen::Index sample = 0; sample < samples; ++sample) {
      if (!inputs.starts_sequence[sample]) result.context.col(sample) = result.hidden.col(sample - 1);
      result.hidden.col(sample).noalias() += network.context * result.context.col(sample);
      squash(result.hidden.col(sample));
    }
  }
  result.output.noalias() += result.hidden.transpose() * network.output;
  return result;
}

}  // namespace endorange
