#include "gp/feature_network.hpp"

#include <algorithm>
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

}  // namespace

/// A matrix with the alignment that multiply_matrices needs.
struct AlignedColumns {
  AlignedFloats values;
  Eigen::Index height = 0;

  void resize(Eigen::Index rows, Eigen::Index columns) {
    height = rows;
    values.resize(rows * columns);
  }
  [[nodiscard]] Eigen::Map<Eigen::ArrayXXf, Eigen::Aligned64> array() {
    return {values.data(), height, std::ssize(values) / height};
  }
};

struct FeatureNetwork::Pass {
  Pass(const std::array<Layer, layer_count>& layers, Eigen::Index count) : samples(count) {
    outputs[0].resize(layers[0].inputs, count);
    for (std::size_t i = 0; i < layer_count; ++i) {
      for (AlignedColumns* each : {&outputs[i + 1], &slopes[i], &errors[i]})
        each->resize(layers[i].outputs, count);
    }
  }

  Eigen::Index samples;
  std::array<AlignedColumns, layer_count + 1> outputs;  ///< The inputs come first.
  std::array<AlignedColumns, layer_count> slopes;
  std::array<AlignedColumns, layer_count> errors;
  AlignedColumns transposed;
};

FeatureNetwork::FeatureNetwork(Eigen::Index inputs) {
  std::size_t end = 0;
  for (std::size_t i = 0; i < layer_count; ++i) {
    Layer& layer = layers_[i];
    layer = {.inputs = i == 0 ? inputs : units,
             .outputs = i + 1 < layer_count ? units : Eigen::Index{float_block},
             .weights = end};
    layer.biases = end + layer.inputs * layer.outputs;
    end = layer.biases + layer.outputs;
  }
  parameters_.resize(end);
}

// The unit is x (1 + x / √(1 + x²)) / 2: a smooth ramp, which fits smooth functions a tenth better than a
// kink.
void FeatureNetwork::forward(Pass& pass) const {
  for (std::size_t i = 0; i < layer_count; ++i) {
    const Layer& layer = layers_[i];
    multiply_matrices({.left = pass.outputs[i].values.data(),
                       .left_row_step = static_cast<std::size_t>(layer.inputs),
                       .right = &parameters_[layer.weights],
                       .start = &parameters_[layer.biases],
                       .out = pass.outputs[i + 1].values.data(),
                       .rows = static_cast<std::size_t>(pass.samples),
                       .depth = static_cast<std::size_t>(layer.inputs),
                       .columns = static_cast<std::size_t>(layer.outputs)});
    if (i + 1 == layer_count) break;
    auto sums = pass.outputs[i + 1].array(), slopes = pass.slopes[i].array(),
         bounded = pass.errors[i].array();
    bounded = sums / (1 + sums.square()).sqrt();
    slopes = 0.5F + bounded * (1 - 0.5F * bounded.square());
    sums *= 0.5F + 0.5F * bounded;
  }
}

void FeatureNetwork::backward(Pass& pass, AlignedFloats& gradient) const {
  const auto samples = static_cast<std::size_t>(pass.samples);
  for (std::size_t i = layer_count; i-- > 0;) {
    const Layer& layer = layers_[i];
    const auto inputs = static_cast<std::size_t>(layer.inputs),
               outputs = static_cast<std::size_t>(layer.outputs);
    multiply_matrices({.left = pass.outputs[i].values.data(),
                       .left_row_step = 1,
                       .left_depth_step = inputs,
                       .right = pass.errors[i].values.data(),
                       .out = &gradient[layer.weights],
                       .rows = inputs,
                       .depth = samples,
                       .columns = outputs});
    Eigen::Map<Eigen::ArrayXf>(&gradient[layer.biases], layer.outputs) =
        pass.errors[i].array().rowwise().sum();
    if (i == 0) break;
    pass.transposed.resize(layer.inputs, layer.outputs);
    pass.transposed.array() =
        Eigen::Map<const Eigen::ArrayXXf>(&parameters_[layer.weights], layer.outputs, layer.inputs)
            .transpose();
    multiply_matrices({.left = pass.errors[i].values.data(),
                       .left_row_step = outputs,
                       .right = pass.transposed.values.data(),
                       .out = pass.errors[i - 1].values.data(),
                       .rows = samples,
                       .depth = outputs,
                       .columns = inputs});
    pass.errors[i - 1].array() *= pass.slopes[i - 1].array();
  }
}

void FeatureNetwork::train(const Eigen::MatrixXf& inputs, const Eigen::VectorXf& targets, RandomEngine random,
                           Target kind) {
  const auto slopes_of_loss = kind == Target::number ? slopes_of_number_loss : slopes_of_cross_entropy;
  constexpr float warm_up = 0.05F;
  boost::normal_distribution<float> normal;
  for (const Layer& layer : layers_) {
    for (std::size_t i = layer.weights; i < layer.biases; ++i)
      parameters_[i] = normal(random) / std::sqrt(static_cast<float>(layer.inputs));
  }
  AlignedFloats gradient(parameters_.size());
  AdamState adam{.mean = gradient, .mean_square = gradient};
  Pass pass(layers_, training_batch);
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
      pass.outputs[0].array().col(i) = inputs.col(static_cast<Eigen::Index>(order[next]));
      wanted(i) = targets(static_cast<Eigen::Index>(order[next]));
    }
    throw_if_cancelled();
    forward(pass);
    slopes_of_loss(pass.outputs.back().array(), wanted, pass.errors.back().array());
    backward(pass, gradient);
    const float done = static_cast<float>(step) / static_cast<float>(steps);
    const float rate = peak_learning_rate * std::min(done / warm_up, 1 - done);
    adam_step(rate, gradient, adam, parameters_);
    Eigen::Map<Eigen::ArrayXf>(parameters_.data(), std::ssize(parameters_)) *= 1 - weight_decay * rate;
  }
}

FeatureNetwork::Response FeatureNetwork::respond(const Eigen::Ref<const Eigen::MatrixXf>& inputs) const {
  Pass pass(layers_, inputs.cols());
  pass.outputs[0].array() = inputs;
  forward(pass);
  return {.last_units = pass.outputs[layer_count - 1].array(),
          .estimates = pass.outputs.back().array().row(0).transpose(),
          .log_spreads = pass.outputs.back().array().row(1).transpose().max(-7).min(3)};
}

void FeatureNetwork::persist(ModelArchive& archive, const std::string& name) {
  Eigen::Map<Eigen::VectorXf> mapped(parameters_.data(), std::ssize(parameters_));
  Eigen::VectorXf stored = mapped;
  archive.matrix(name, stored, mapped.size(), 1);
  mapped = stored;
}

}  // namespace endorange
