#include "network/levenberg_marquardt.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

namespace endorange {
namespace {

// μ is given for each sample, so that an iteration means the same for any number of them. It starts high
// and falls slowly: each iteration then fits a little finer detail, and stopping early regularises.
constexpr double first_damping = 1;
constexpr double least_damping = 1e-9;
constexpr double most_damping = 1e4;
constexpr double damping_fall = 3;
constexpr double damping_rise = 4;

/// Nielsen's rule: the nearer a step came to its expected gain, the further μ falls. Few steps then fail.
double next_damping(double damping, double gain_ratio) {
  const double factor = 1 - std::pow(2 * std::clamp(gain_ratio, 0.0, 1.0) - 1, 3);
  return std::max(damping * std::max(factor, 1 / damping_fall), least_damping);
}

/// The lower half of the inner products between columns.
Eigen::MatrixXd column_products(const Eigen::MatrixXd& columns) {
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(columns.cols(), columns.cols());
  products.selfadjointView<Eigen::Lower>().rankUpdate(columns.transpose());
  return products;
}

}  // namespace

LevenbergMarquardt::LevenbergMarquardt(Network start, const NetworkInputs& inputs, Eigen::VectorXd targets,
                                       SampleList fitted)
    : network_(std::move(start)),
      inputs_(inputs),
      targets_(std::move(targets)),
      fitted_(std::move(fitted)),
      fitted_inputs_(inputs.values(Eigen::all, fitted_)),
      input_products_(column_products(fitted_inputs_)),
      activations_(activate(network_, inputs)),
      damping_(first_damping) {}

double LevenbergMarquardt::mean_squared_error(const SampleList& samples) const {
  return (targets_(samples) - activations_.output(samples)).squaredNorm() /
         static_cast<double>(samples.size());
}

std::optional<Step> LevenbergMarquardt::step(double damping) const {
  const Eigen::MatrixXd hidden = activations_.hidden(Eigen::all, fitted_);
  const Eigen::MatrixXd context = activations_.context(Eigen::all, fitted_);
  // How the output changes with each unit's sum.
  const Eigen::MatrixXd slopes = network_.output.asDiagonal() * (1 - hidden.array().square()).matrix();

  Eigen::MatrixXd system = column_products(slopes);
  if (context.rows() > 0) {
    system.array() *= (input_products_ + column_products(context)).array();
  } else {
    system.array() *= input_products_.array();
  }
  system.selfadjointView<Eigen::Lower>().rankUpdate(hidden.transpose());
  if (network_.direct.size() > 1) {
    system += input_products_;
  } else {
    system.array() += 1;
  }
  system.diagonal().array() += damping;

  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factors(system);
  if (factors.info() != Eigen::Success) return std::nullopt;
  const Eigen::VectorXd dual =
      factors.solve(Eigen::VectorXd(targets_(fitted_) - activations_.output(fitted_)));

  const Eigen::MatrixXd weighted_slopes = slopes * dual.asDiagonal();
  Network next = network_;
  next.hidden.noalias() += weighted_slopes * fitted_inputs_.transpose();
  next.context.noalias() += weighted_slopes * context.transpose();
  next.output.noalias() += hidden * dual;
  next.direct.noalias() += fitted_inputs_.topRows(next.direct.size()) * dual;
  return Step{.network = std::move(next), .expected_squared_error = (damping * dual).squaredNorm()};
}

bool LevenbergMarquardt::iterate() {
  const auto squared_error = [&](const Activations& tried) {
    return (targets_(fitted_) - tried.output(fitted_)).squaredNorm();
  };
  const double present_error = squared_error(activations_);
  while (damping_ <= most_damping) {
    if (std::optional<Step> next = step(damping_ * static_cast<double>(fitted_.size()))) {
      Activations tried = activate(next->network, inputs_);
      const double gain = present_error - squared_error(tried);
      if (gain > 0) {
        network_ = std::move(next->network);
        activations_ = std::move(tried);
        damping_ = next_damping(damping_, gain / (present_error - next->expected_squared_error));
        return true;
      }
    }
    damping_ *= damping_rise;
  }
  return false;
}

}  // namespace endorange
