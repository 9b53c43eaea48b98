#include "gp/network_ensemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/parallel.hpp"
#include "storage/archive.hpp"

namespace endorange {
namespace {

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
}

DepthEstimate NetworkEnsemble::estimate(const Eigen::VectorXf& features) const {
  const Eigen::MatrixXf inputs = inputs_for(features);
  const auto count = std::ssize(networks_);
  Eigen::VectorXf last_units(count * FeatureNetwork::units);
  Eigen::ArrayXf estimates(count), variances(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    const FeatureNetwork::Response response = networks_[i].respond(inputs);
    last_units.segment(i * FeatureNetwork::units, FeatureNetwork::units) = response.last_units;
    estimates(i) = response.estimates(0);
    variances(i) = std::exp(2 * response.log_spreads(0));
  }
  float mean = estimates.mean(), variance = (variances + (estimates - mean).square()).mean();
  if (weights_.size() > 0) {
    mean += weights_.dot(last_units);
    variance += precision_root_.triangularView<Eigen::Lower>().solve(last_units).squaredNorm();
  }
  return {.depth_m = mean_depth_m_ + depth_spread_m_ * mean,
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
  if (archive.reading() ? !archive.has("gp/weights") : weights_.size() == 0) return;
  archive.matrix("gp/weights", weights_, size, 1);
  archive.matrix("gp/precision_root", precision_root_, size, size);
}

}  // namespace endorange
