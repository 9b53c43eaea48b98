#include "features/feature_network.hpp"

#include <algorithm>
#include <array>
#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "endorange/support/cancellation.hpp"
#include "endorange/support/random_choice.hpp"
#include "storage/archive.hpp"

namespace endorange {
namespace {

constexpr Eigen::Index training_batch = 128;

constexpr float peak_learning_rate = 3e-3F;
constexpr float weight_decay = 0.02F;

using OutputArray = Eigen::Map<Eigen::ArrayXXf, Eigen::Aligned64>;

// The loss is √(1 + z²) + ln s, for an error of z spreads s. Rows count as √s, or the hard ones would be
// given up.
void slopes_of_number_loss(const OutputArray& answers, const Eigen::ArrayXf& wanted, OutputArray slopes) {
  constexpr float spread_weight = 0.3F;
  const Eigen::ArrayXf spread = answers.row(1).transpose().max(-7).min(3).exp();
  const Eigen::ArrayXf z = (answers.row(0).transpose() - wanted) / spread, pull = z / (1 + z.square()).sqrt();
  slopes.row(0) = pull / spread.sqrt();
  slopes.row(1) = spread_weight * (1 - z * pull) * spread.sqrt();
}

void slopes_of_cross_entropy(const OutputArray& answers, const Eigen::ArrayXf& wanted, OutputArray slopes) {
  slopes.row(0) = 1 / (1 + (-answers.row(0).transpose().max(-20).min(20)).exp()) - wanted;
}

/// A layer's padded rows, one in each column.
OutputArray columns_of(AlignedFloats& values, Eigen::Index count) {
  return {values.data(), std::ssize(values) / count, count};
}

std::array<std::size_t, 5> feature_network_sizes(Eigen::Index inputs) {
  constexpr std::size_t units = FeatureNetwork::units;
  return {static_cast<std::size_t>(inputs), units, units, units, 2};
}

/// Each unit's sum starts with about the spread of one input.
std::vector<double> random_weights(std::span<const std::size_t> sizes, RandomEngine& random) {
  boost::normal_distribution<> normal;
  std::vector<double> parameters;
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    for (std::size_t k = 0; k < sizes[i - 1] * sizes[i]; ++k)
      parameters.push_back(normal(random) / std::sqrt(static_cast<double>(sizes[i - 1])));
    parameters.resize(parameters.size() + sizes[i]);
  }
  return parameters;
}

}  // namespace

FeatureNetwork::FeatureNetwork(Eigen::Index inputs)
    : network_(UnitKind::smooth_ramp, feature_network_sizes(inputs)) {}

void FeatureNetwork::train(const Eigen::MatrixXf& inputs, const Eigen::VectorXf& targets, RandomEngine random,
                           Target kind) {
  const auto slopes_of_loss = kind == Target::number ? slopes_of_number_loss : slopes_of_cross_entropy;
  constexpr float warm_up = 0.05F;
  network_.set_parameters(random_weights(feature_network_sizes(inputs.rows()), random));
  AlignedFloats& parameters = network_.parameters();
  AlignedFloats gradient(parameters.size());
  AdamState adam{.mean = gradient, .mean_square = gradient};
  DenseNetwork::Workspace work = network_.workspace(training_batch, DenseNetwork::Use::training);
  std::vector<std::size_t> order = indices_below(inputs.cols());
  std::size_t next = order.size();
  const Eigen::Index steps = epochs * inputs.cols() / training_batch;
  Eigen::ArrayXf wanted(training_batch);
  for (Eigen::Index step = 1; step < steps; ++step) {
    for (Eigen::Index i = 0; i < training_batch; ++i, ++next) {
      if (next == order.size()) {
        shuffle_portably(order, random);
        next = 0;
      }
      network_.set_input(work, i, &inputs(0, static_cast<Eigen::Index>(order[next])));
      wanted(i) = targets(static_cast<Eigen::Index>(order[next]));
    }
    throw_if_cancelled();
    network_.forward(work, training_batch);
    slopes_of_loss(columns_of(work.outputs.back(), training_batch), wanted,
                   columns_of(work.errors.back(), training_batch));
    network_.backward(work, training_batch, gradient);
    const float done = static_cast<float>(step) / static_cast<float>(steps);
    const float rate = peak_learning_rate * std::min(done / warm_up, 1 - done);
    adam_step(rate, gradient, adam, parameters);
    Eigen::Map<Eigen::ArrayXf>(parameters.data(), std::ssize(parameters)) *= 1 - weight_decay * rate;
  }
}

FeatureNetwork::Response FeatureNetwork::respond(const Eigen::Ref<const Eigen::MatrixXf>& inputs) const {
  const Eigen::Index count = inputs.cols();
  DenseNetwork::Workspace work = network_.workspace(count, DenseNetwork::Use::answers);
  for (Eigen::Index i = 0; i < count; ++i) network_.set_input(work, i, inputs.col(i).data());
  network_.forward(work, count);
  const OutputArray answers = columns_of(work.outputs.back(), count);
  return {.last_units = columns_of(work.outputs[work.outputs.size() - 2], count),
          .estimates = answers.row(0).transpose(),
          .log_spreads = answers.row(1).transpose().max(-7).min(3)};
}

void FeatureNetwork::persist(ModelArchive& archive, const std::string& name) {
  Eigen::Map<Eigen::VectorXf> mapped(network_.parameters().data(), std::ssize(network_.parameters()));
  Eigen::VectorXf stored = mapped;
  archive.matrix(name, stored, mapped.size(), 1);
  mapped = stored;
}

}  // namespace endorange
