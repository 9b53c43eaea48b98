#include <Eigen/Cholesky>
#include <boost/test/unit_test.hpp>
#include <numeric>

#include "network/levenberg_marquardt.hpp"
#include "network/products.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(networks)

constexpr Eigen::Index samples = 12;

NetworkInputs random_inputs(Eigen::Index inputs, Eigen::Index count, RandomEngine& random) {
  NetworkInputs result{.values = Eigen::MatrixXd(inputs, count), .starts_sequence = {}};
  for (double& value : result.values.reshaped()) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  result.values.row(0).setOnes();
  for (Eigen::Index i = 0; i < count; ++i) result.starts_sequence.push_back(i % 4 == 0);
  return result;
}

std::vector<double*> weights_of(Network& network) {
  std::vector<double*> weights;
  for (double& weight : network.hidden.reshaped()) weights.push_back(&weight);
  for (double& weight : network.context.reshaped()) weights.push_back(&weight);
  for (double& weight : network.output) weights.push_back(&weight);
  for (double& weight : network.direct) weights.push_back(&weight);
  return weights;
}

Network dense_network(const NetworkShape& shape, RandomEngine& random) {
  Network network = random_network(shape, 1, random);
  for (double* weight : weights_of(network)) *weight = std::uniform_real_distribution(-0.7, 0.7)(random);
  return network;
}

/// The paper's equations, one sample and one unit at a time.
double plain_output(const Network& network, const Eigen::VectorXd& input, const Eigen::VectorXd& context) {
  double output = network.direct.dot(input.head(network.direct.size()));
  for (Eigen::Index unit = 0; unit < network.output.size(); ++unit) {
    const double remembered = context.size() > 0 ? network.context.row(unit).dot(context) : 0;
    output += network.output(unit) * std::tanh(network.hidden.row(unit).dot(input) + remembered);
  }
  return output;
}

BOOST_AUTO_TEST_CASE(dual_step_equals_the_primal_step_with_a_numerical_jacobian) {
  constexpr double damping = 0.3, nudge = 1e-5;
  const SampleList fitted{0, 1, 3, 4, 6, 7, 9, 11};
  RandomEngine random = random_stream(1, {});
  for (const NetworkShape& shape :
       {NetworkShape{5, 3, false, false}, NetworkShape{5, 3, true, false}, NetworkShape{5, 3, false, true}}) {
    const NetworkInputs inputs = random_inputs(shape.inputs, samples, random);
    const Eigen::VectorXd targets = random_inputs(2, samples, random).values.row(1);
    Network network = dense_network(shape, random);
    const Activations state = activate(network, inputs);
    const std::vector<double*> weights = weights_of(network);

    Eigen::MatrixXd jacobian(std::ssize(fitted), std::ssize(weights));
    Eigen::VectorXd errors(jacobian.rows());
    for (Eigen::Index row = 0; row < jacobian.rows(); ++row) {
      const auto output_with = [&](double* weight, double change) {
        const double kept = std::exchange(*weight, *weight + change);
        const double output =
            plain_output(network, inputs.values.col(fitted[row]), state.context.col(fitted[row]));
        *weight = kept;
        return output;
      };
      errors(row) = targets(fitted[row]) - output_with(weights[0], 0);
      for (Eigen::Index i = 0; i < jacobian.cols(); ++i) {
        jacobian(row, i) = (output_with(weights[i], nudge) - output_with(weights[i], -nudge)) / (2 * nudge);
      }
    }
    Eigen::MatrixXd normal = jacobian.transpose() * jacobian;
    normal.diagonal().array() += damping;
    const Eigen::VectorXd primal = normal.llt().solve(jacobian.transpose() * errors);

    Network next =
        LevenbergMarquardt(network, inputs, targets, fitted).step(damping).value_or(Step{network}).network;
    const std::vector<double*> moved = weights_of(next);
    for (Eigen::Index i = 0; i < primal.size(); ++i) {
      // Central differences are good to nudge², and the system's condition number is below 100.
      BOOST_TEST(std::abs(*moved[i] - *weights[i] - primal(i)) < 1e-8);
    }
  }
}

BOOST_AUTO_TEST_CASE(context_is_the_last_hidden_state_and_never_crosses_sequences) {
  RandomEngine random = random_stream(2, {});
  const Network network = dense_network({5, 3, false, true}, random);
  NetworkInputs inputs = random_inputs(5, samples, random);
  const Activations before = activate(network, inputs);
  BOOST_TEST((before.context.col(6) == before.hidden.col(5)));
  inputs.values(2, 1) += 1;
  const Activations after = activate(network, inputs);
  BOOST_TEST(after.output(3) != before.output(3));
  BOOST_TEST((after.output.tail(8) == before.output.tail(8)));
}

BOOST_AUTO_TEST_CASE(training_lowers_the_error_at_every_step_and_learns_a_curved_function) {
  RandomEngine random = random_stream(3, {});
  const NetworkInputs inputs = random_inputs(3, 200, random);
  const Eigen::VectorXd targets = (2 * inputs.values.row(1).array()).sin() * inputs.values.row(2).array();
  SampleList fitted(150), unseen(50);
  std::iota(fitted.begin(), fitted.end(), 0);
  std::iota(unseen.begin(), unseen.end(), 150);
  LevenbergMarquardt training(random_network({3, 10, true, false}, 1, random), inputs, targets, fitted);
  for (int iteration = 0; iteration < 60; ++iteration) {
    const double before = training.mean_squared_error(fitted);
    BOOST_REQUIRE(training.iterate());
    BOOST_TEST(training.mean_squared_error(fitted) < before);
  }
  // No linear function does better than the targets' variance, 0.2.
  BOOST_TEST(training.mean_squared_error(unseen) < 0.2e-3);
}

BOOST_AUTO_TEST_CASE(products_and_factors_of_any_size_are_those_of_eigen) {
  for (const Eigen::Index size : {1, 7, 16, 33, 101}) {
    const Eigen::MatrixXd left = Eigen::MatrixXd::Random(size, 5 + size),
                          right = Eigen::MatrixXd::Random(5 + size, 19);
    BOOST_TEST(product(view_of(left), view_of(right.transpose())).isApprox(left * right, 1e-13));
    const Eigen::MatrixXd gram = left * left.transpose();
    Eigen::MatrixXd matrix = Eigen::MatrixXd::Constant(size, size, 2);
    update_lower(matrix, ProductUse::multiply, view_of(left));
    update_lower(matrix, ProductUse::subtract, view_of(left));
    BOOST_REQUIRE(factor_cholesky(matrix));
    // Rounding, times a condition number of some thousands.
    BOOST_TEST(Eigen::MatrixXd(matrix.triangularView<Eigen::Lower>())
                   .isApprox(Eigen::MatrixXd(gram.llt().matrixL()), 1e-11));
    matrix = gram;
    matrix(size - 1, size - 1) = -1;
    BOOST_TEST(!factor_cholesky(matrix));
  }
}

BOOST_AUTO_TEST_CASE(a_context_is_remembered_until_it_has_faded) {
  // Small sums leave the one unit linear, so a sample n steps back counts as 0.5 to the power of n.
  Network network{.hidden = Eigen::MatrixXd::Constant(1, 1, 1e-3),
                  .context = Eigen::MatrixXd::Constant(1, 1, 0.5),
                  .output = Eigen::VectorXd::Constant(1, 500),
                  .direct = Eigen::VectorXd::Zero(1)};
  NetworkInputs inputs{.values = Eigen::MatrixXd::Ones(1, 200), .starts_sequence = std::vector<bool>(200)};
  inputs.starts_sequence[0] = inputs.starts_sequence[100] = true;
  BOOST_TEST(memory_of(network, inputs, 1.1 / 16) == 4U);
  BOOST_TEST(memory_of(network, inputs, 1.1 / 256) == 8U);
  network.context(0, 0) = 0.99;
  BOOST_TEST(memory_of(network, inputs, 1e-3) >= 100U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
