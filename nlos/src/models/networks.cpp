// The DFNN and the small network: the same layers, with other units and another optimiser.

#include <nlopt.h>

#include <algorithm>
#include <boost/random/uniform_real_distribution.hpp>
#include <cmath>
#include <limits>

#include "endorange/support/cancellation.hpp"
#include "endorange/support/random_choice.hpp"
#include "models/link_loss.hpp"

namespace endorange {
namespace {

std::vector<std::size_t> layer_sizes(std::size_t inputs, std::span<const double> hidden) {
  std::vector<std::size_t> sizes{inputs};
  for (const double units : hidden)
    sizes.push_back(StoredArrays::whole("hidden_units", units, 1, max_hidden_units));
  sizes.push_back(2);
  return sizes;
}

/// Glorot and Bengio's uniform weights, and no biases.
std::vector<double> glorot_parameters(std::span<const std::size_t> sizes, RandomEngine& random) {
  std::vector<double> parameters;
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    const double limit = std::sqrt(6 / static_cast<double>(sizes[i - 1] + sizes[i]));
    const boost::random::uniform_real_distribution<> uniform(-limit, limit);
    for (std::size_t k = 0; k < sizes[i - 1] * sizes[i]; ++k) parameters.push_back(uniform(random));
    parameters.resize(parameters.size() + sizes[i]);
  }
  return parameters;
}

std::span<const std::size_t> batch_from(std::span<const std::size_t> rows, std::size_t first) {
  return rows.subspan(first, std::min(network_batch, rows.size() - first));
}

/// The mean negative log likelihood of all rows with a slight weight decay, and the best point tried.
struct FullBatchLoss {
  const Links& links;
  DenseNetwork network;
  std::vector<double> best;
  double least = std::numeric_limits<double>::infinity();
  int evaluations = 0;
  std::vector<std::size_t> rows = indices_below(links.rows());
  DenseNetwork::Workspace work = network.workspace(network_batch, DenseNetwork::Use::training);

  double evaluate(std::span<const double> parameters, double* gradient) {
    constexpr double decay = 1e-4;
    ++evaluations;
    network.set_parameters(parameters);
    AlignedFloats part(network.parameters().size());
    AlignedFloats sum(part.size());
    double loss = 0;
    for (std::size_t first = 0; first < rows.size(); first += network_batch) {
      const auto batch = batch_from(rows, first);
      differentiate_link_loss(network, links, batch, 1, work, part);
      std::ranges::transform(sum, part, sum.begin(), std::plus{});
      double product = 1;  // At most 2^64; one logarithm then serves the whole batch.
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const float odds = nlos_log_odds(work, i);
        loss += std::max(links.nlos[batch[i]] != 0 ? -odds : odds, 0.F);
        product *= 1.0 + std::exp(-std::abs(odds));
      }
      loss += std::log(product);
    }
    const auto count = static_cast<double>(rows.size());
    const std::vector<double> slopes = network.unpadded(sum);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      loss += decay * parameters[i] * parameters[i] / 2;
      if (gradient != nullptr) gradient[i] = (slopes[i] + decay * parameters[i]) / count;
    }
    if (loss < least) {
      least = loss;
      best.assign(parameters.begin(), parameters.end());
    }
    return loss / count;
  }
};

class NetworkScorer : public LinkScorer {
 public:
  NetworkScorer(UnitKind kind, const StoredArrays& stored)
      : width_(stored.width), network_(kind, stored_sizes(stored)) {
    network_.set_parameters(stored.get("parameters", network_.parameter_count()));
  }

  void score(std::span<const double> values, std::span<double> scores) const override {
    DenseNetwork::Workspace work =
        network_.workspace(std::min(network_batch, scores.size()), DenseNetwork::Use::answers);
    for (std::size_t first = 0; first < scores.size(); first += network_batch) {
      const std::size_t rows = std::min(network_batch, scores.size() - first);
      for (std::size_t i = 0; i < rows; ++i) network_.set_input(work, i, &values[(first + i) * width_]);
      network_.forward(work, rows);
      for (std::size_t i = 0; i < rows; ++i) scores[first + i] = nlos_log_odds(work, i);
    }
  }

 private:
  static std::vector<std::size_t> stored_sizes(const StoredArrays& stored) {
    const std::vector<double>& hidden = stored.get("hidden_units");
    if (hidden.size() > max_hidden_layers) throw std::invalid_argument("there are too many layers");
    return layer_sizes(stored.width, hidden);
  }

  std::size_t width_;
  DenseNetwork network_;
};

}  // namespace

ModelArrays train_dfnn(const Links& links, const ClassifierSettings& settings) {
  constexpr float learning_rate = 0.001F;
  const std::vector<double> hidden(settings.layers, settings.units);
  const std::vector<std::size_t> sizes = layer_sizes(links.width(), hidden);
  RandomEngine random = random_stream(settings.seed, {});
  DenseNetwork network(UnitKind::sigmoid, sizes);
  network.set_parameters(glorot_parameters(sizes, random));
  DenseNetwork::Workspace work = network.workspace(network_batch, DenseNetwork::Use::training);
  AlignedFloats gradient(network.parameters().size());
  AdamState adam{gradient, gradient};
  std::vector<std::size_t> order = indices_below(links.rows());
  for (int epoch = 0; epoch < settings.epochs; ++epoch) {
    throw_if_cancelled();
    shuffle_portably(order, random);
    for (std::size_t first = 0; first < order.size(); first += network_batch) {
      const auto batch = batch_from(order, first);
      differentiate_link_loss(network, links, batch, 1 / static_cast<float>(batch.size()), work, gradient);
      adam_step(learning_rate, gradient, adam, network.parameters());
    }
  }
  return {{"hidden_units", hidden}, {"parameters", network.unpadded(network.parameters())}};
}

ModelArrays train_small_network(const Links& links, const ClassifierSettings& settings) {
  constexpr int max_evaluations = 250;  // About 200 iterations.
  constexpr unsigned remembered_steps = 10;
  const std::vector<double> hidden{10};
  const std::vector<std::size_t> sizes = layer_sizes(links.width(), hidden);
  RandomEngine random = random_stream(settings.seed, {});
  FullBatchLoss loss{links, {UnitKind::relu, sizes}, glorot_parameters(sizes, random)};
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(
      nlopt_create(NLOPT_LD_LBFGS, static_cast<unsigned>(loss.best.size())), nlopt_destroy);
  const auto objective = [](unsigned count, const double* parameters, double* gradient, void* data) {
    return static_cast<FullBatchLoss*>(data)->evaluate({parameters, count}, gradient);
  };
  nlopt_set_min_objective(optimiser.get(), objective, &loss);
  nlopt_set_vector_storage(optimiser.get(), remembered_steps);
  // A line search can fail at a unit's kink, so the search starts again for as long as that helps.
  for (bool improved = true; improved && loss.evaluations < max_evaluations;) {
    const double before = loss.least;
    std::vector<double> parameters = loss.best;
    double value = 0;
    nlopt_set_maxeval(optimiser.get(), max_evaluations - loss.evaluations);
    nlopt_optimize(optimiser.get(), parameters.data(), &value);
    improved = loss.least < before;
  }
  loss.network.set_parameters(loss.best);
  return {{"hidden_units", hidden}, {"parameters", loss.network.unpadded(loss.network.parameters())}};
}

ScorerPointer dfnn_scorer(const StoredArrays& stored) {
  return std::make_unique<NetworkScorer>(UnitKind::sigmoid, stored);
}

ScorerPointer small_network_scorer(const StoredArrays& stored) {
  return std::make_unique<NetworkScorer>(UnitKind::relu, stored);
}

}  // namespace endorange
