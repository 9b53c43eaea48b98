#include "gp/network_ensemble.hpp"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "endorange/support/parallel.hpp"
#include "storage/archive.hpp"

namespace endorange {
namespace {

/// Enough for the weights' posterior. The rows cycle through the runs, so the first will do.
constexpr Eigen::Index most_moment_rows = 16'384;
constexpr Eigen::Index column_block = 1024;
constexpr std::size_t most_feature_networks = 16;

}  // namespace

// The last whitened value is the delay less what the other features expect of it. If
// that is large the clock is off: it fades out, and a further input says so.
Eigen::MatrixXf NetworkEnsemble::inputs_for(const Eigen::Ref<const Eigen::MatrixXf>& features) const {
  constexpr float credible_spreads = 4;
  const Eigen::Index count = features.rows();
  Eigen::MatrixXf inputs(count + 1, features.cols());
  inputs.topRows(count) = whitening_(features);
  const Eigen::ArrayXf trust = 1 / (1 + (inputs.row(count - 1).array() / credible_spreads).square().cube());
  inputs.row(count - 1).array() *= trust.transpose();
  inputs.row(count) = 2 * (1 - trust);
  return inputs;
}

void NetworkEnsemble::train(FeatureRows rows, const FeatureRows& in_time, std::size_t networks,
                            std::uint64_t seed) {
  whitening_.fit(in_time);
  Eigen::MatrixXf inputs(rows.features.rows() + 1, rows.features.cols());
  parallel_for((inputs.cols() + column_block - 1) / column_block, [&](std::size_t block) {
    const auto first = static_cast<Eigen::Index>(block) * column_block;
    const Eigen::Index count = std::min(column_block, inputs.cols() - first);
    inputs.middleCols(first, count) = inputs_for(rows.features.middleCols(first, count));
  });
  rows.features = {};
  mean_depth_m_ = rows.depths_m.cast<double>().mean();
  Eigen::VectorXf targets = rows.depths_m.array() - static_cast<float>(mean_depth_m_);
  depth_spread_m_ = std::max(1e-6, std::sqrt(targets.cast<double>().array().square().mean()));
  targets /= static_cast<float>(depth_spread_m_);
  networks_.assign(networks, FeatureNetwork(inputs.rows()));
  parallel_for(networks,
               [&](std::size_t i) { networks_[i].train(inputs, targets, random_stream(seed, {i})); });
  condition(inputs, targets, rows.runs);
}

NetworkEnsemble::Prior NetworkEnsemble::prior(const Eigen::Ref<const Eigen::MatrixXf>& inputs) const {
  const auto count = std::ssize(networks_);
  Eigen::MatrixXf basis(count * FeatureNetwork::units, inputs.cols());
  Eigen::ArrayXXf estimates(inputs.cols(), count), variances(inputs.cols(), count);
  for (Eigen::Index i = 0; i < count; ++i) {
    const FeatureNetwork::Response response = networks_[i].respond(inputs);
    basis.middleRows(i * FeatureNetwork::units, FeatureNetwork::units) = response.last_units;
    estimates.col(i) = response.estimates;
    variances.col(i) = (2 * response.log_spreads).exp();
  }
  const Eigen::ArrayXf means = estimates.rowwise().mean();
  return {.basis = std::move(basis),
          .means = means,
          .variances = (variances + (estimates.colwise() - means).square()).rowwise().mean()};
}

void NetworkEnsemble::condition(const Eigen::MatrixXf& inputs, const Eigen::VectorXf& targets,
                                Eigen::Index runs) {
  constexpr double prior_precision =
      3000;  // The networks' mean is seldom off by a fifth of the depths' spread.
  const Eigen::Index rows = std::min(inputs.cols(), most_moment_rows),
                     size = std::ssize(networks_) * FeatureNetwork::units;
  const double worth = std::min(1.0, static_cast<double>(runs) / static_cast<double>(rows));
  Eigen::MatrixXd precision = prior_precision * Eigen::MatrixXd::Identity(size, size);
  Eigen::VectorXd pull = Eigen::VectorXd::Zero(size);
  for (Eigen::Index first = 0; first < rows; first += column_block) {
    const Eigen::Index count = std::min(column_block, rows - first);
    const Prior block = prior(inputs.middleCols(first, count));
    const Eigen::MatrixXf weighted = block.basis * block.variances.inverse().matrix().asDiagonal();
    precision += worth * Eigen::MatrixXf(weighted * block.basis.transpose()).cast<double>();
    pull += worth * (weighted * (targets.segment(first, count) - block.means.matrix())).cast<double>();
  }
  precision.diagonal() *= 1 + 1e-5;  // More than the rounding of the sums above.
  const Eigen::LLT<Eigen::MatrixXd> factors(precision);
  weights_ = factors.solve(pull).cast<float>();
  precision_root_ = factors.matrixLLT().cast<float>();
}

DepthEstimate NetworkEnsemble::estimate(const Eigen::VectorXf& features) const {
  const Prior at = prior(inputs_for(features));
  const Eigen::VectorXf basis = at.basis.col(0);
  const float variance =
      at.variances(0) + precision_root_.triangularView<Eigen::Lower>().solve(basis).squaredNorm();
  return {.depth_m = mean_depth_m_ + depth_spread_m_ * (at.means(0) + weights_.dot(basis)),
          .spread_m = depth_spread_m_ * std::sqrt(variance)};
}

void NetworkEnsemble::persist(ModelArchive& archive, Eigen::Index features) {
  std::size_t count = networks_.size();
  archive.numbers("gp/networks_depth_mean_and_spread_m", count, mean_depth_m_, depth_spread_m_);
  ModelArchive::require(count > 0 && count <= most_feature_networks, "gp");
  networks_.resize(count, FeatureNetwork(features + 1));
  for (std::size_t i = 0; i < count; ++i) networks_[i].persist(archive, fmt::format("gp/network_{}", i));
  const Eigen::Index size = std::ssize(networks_) * FeatureNetwork::units;
  whitening_.persist(archive, "gp", features);
  archive.matrix("gp/weights", weights_, size, 1);
  archive.matrix("gp/precision_root", precision_root_, size, size);
}

}  // namespace endorange
