#include "network/levenberg_marquardt.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <utility>

namespace endorange {
namespace {

// μ is given for each sample, so that an iteration means the same for any number of them. It starts high
// and falls slowly: each iteration then fits a little finer detail, and stopping early regularises.
constexpr double first_damping = 1;
constexpr double least_damping = 1e-9;
constexpr double most_damping = 1e4;
constexpr double damping_fall = 3;
constexpr double damping_rise = 9;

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

std::optional<Network> LevenbergMarquardt::stepped(double damping) const {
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
  return next;
}

bool LevenbergMarquardt::iterate() {
  const auto squared_error = [&](const Activations& tried) {
    return (targets_(fitted_) - tried.output(fitted_)).squaredNorm();
  };
  const double present_error = squared_error(activations_);
  while (damping_ <= most_damping) {
    if (std::optional<Network> next = stepped(damping_ * static_cast<double>(fitted_.size()))) {
      Activations tried = activate(*next, inputs_);
      if (squared_error(tried) < present_error) {
        network_ = std::move(*next);
        activations_ = std::move(tried);
        damping_ = std::max(damping_ / damping_fall, least_damping);
        return true;
      }
    }
    damping_ *= damping_rise;
  }
  return false;
}

}  // namespace endorange
