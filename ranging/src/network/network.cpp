#include "network/network.hpp"

#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <limits>

#include "network/products.hpp"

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
  Activations result{.hidden = product(view_of(network.hidden), view_of(inputs.values.transpose())),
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

std::size_t memory_of(const Network& network, NetworkInputs inputs, double tolerance) {
  constexpr std::size_t longest_tried = 32;
  if (network.context.cols() == 0) return 1;
  const Eigen::VectorXd whole = activate(network, inputs).output;
  const std::vector<bool> own_starts = inputs.starts_sequence;
  for (std::size_t length = 2; length <= longest_tried; length += 1 + length / 4) {
    std::vector<Eigen::Index> compared;  // Those with just so many samples behind them, that had more.
    for (std::size_t sample = 0, step = 0; sample < own_starts.size(); ++sample, ++step) {
      if (own_starts[sample]) step = 0;
      inputs.starts_sequence[sample] = step % length == 0;
      if (step > length && (step + 1) % length == 0) compared.push_back(static_cast<Eigen::Index>(sample));
    }
    if (compared.empty()) break;
    const Eigen::VectorXd change = activate(network, inputs).output - whole;
    if (change(compared).array().square().mean() <= tolerance * tolerance) return length;
  }
  return std::numeric_limits<std::size_t>::max();
}

}  // namespace endorange
