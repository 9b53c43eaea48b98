#include "flags/feature_density.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <limits>

#include "endorange/postproc/statistics/scores.hpp"
#include "storage/archive.hpp"

namespace endorange {
namespace {

constexpr Eigen::Index most_gaussians = 24;

/// Lloyd's k-means, from evenly spaced columns. Gives each cluster's columns.
std::vector<std::vector<Eigen::Index>> cluster_columns(const Eigen::MatrixXf& points, Eigen::Index count) {
  constexpr int rounds = 8;
  Eigen::MatrixXf centres = points(Eigen::all, Eigen::seqN(0, count, points.cols() / count));
  std::vector<std::vector<Eigen::Index>> members;
  for (int round = 0; round < rounds; ++round) {
    members.assign(count, {});
    Eigen::MatrixXf nearness = centres.transpose() * points;
    nearness.colwise() -= centres.colwise().squaredNorm().transpose() / 2;
    for (Eigen::Index column = 0; column < points.cols(); ++column) {
      Eigen::Index nearest = 0;
      nearness.col(column).maxCoeff(&nearest);
      members[nearest].push_back(column);
    }
    for (Eigen::Index i = 0; i < count; ++i) {
      if (!members[i].empty())
        centres.col(i) = Eigen::MatrixXf(points(Eigen::all, members[i])).rowwise().mean();
    }
  }
  std::erase_if(members, [](const auto& cluster) { return cluster.empty(); });
  return members;
}

}  // namespace

void FeatureDensity::fit(const FeatureRows& rows) {
  constexpr Eigen::Index most_rows = 24'000, runs_per_gaussian = 100;
  // Differences of 1 % or half a degree, as between two solvers, must never count.
  constexpr float least_spread = 0.01F, shrinkage = 2e-3F;
  const Eigen::MatrixXf points = rows.features.leftCols(std::min(rows.features.cols(), most_rows));
  const Eigen::MatrixXf deviations = points.colwise() - points.rowwise().mean();
  const Eigen::ArrayXf variances = deviations.array().square().rowwise().mean();
  const Eigen::MatrixXf scaled = deviations.array().colwise() / (variances.sqrt() + least_spread);
  const auto clusters = cluster_columns(
      scaled, std::clamp<Eigen::Index>(std::min(rows.runs, points.cols() / 8) / runs_per_gaussian, 1,
                                       most_gaussians));
  const Eigen::Index size = points.rows();
  centres_.resize(size, std::ssize(clusters));
  roots_.resize(size, size * centres_.cols());
  for (Eigen::Index i = 0; i < centres_.cols(); ++i) {
    Eigen::MatrixXf members = points(Eigen::all, clusters[i]);
    centres_.col(i) = members.rowwise().mean();
    members.colwise() -= centres_.col(i);
    Eigen::MatrixXf covariance = members * members.transpose() / static_cast<float>(members.cols());
    covariance.diagonal().array() += shrinkage * variances + least_spread * least_spread;
    roots_.middleCols(i * size, size) = covariance.llt().matrixL();
  }
}

double FeatureDensity::deviance(const Eigen::VectorXf& features) const {
  double least = std::numeric_limits<double>::infinity();
  for (Eigen::Index i = 0; i < centres_.cols(); ++i) {
    const auto root = roots_.middleCols(i * features.size(), features.size());
    const Eigen::VectorXf deviation = features - centres_.col(i);
    least = std::min<double>(least, root.triangularView<Eigen::Lower>().solve(deviation).squaredNorm() +
                                        2 * root.diagonal().array().log().sum());
  }
  return least;
}

void FeatureDensity::calibrate(const Eigen::MatrixXf& features, std::size_t runs) {
  std::vector<double> deviances;
  for (Eigen::Index column = 0; column < features.cols(); ++column)
    deviances.push_back(deviance(features.col(column)));
  std::ranges::sort(deviances);
  const double high = sorted_quantile(deviances, 0.99);
  // A few runs have not shown the rare ones.
  const double allowance = 0.15 + 20 / static_cast<double>(runs);
  limit_ = high +
           allowance * std::max(high - sorted_quantile(deviances, 0.5), static_cast<double>(features.rows()));
}

void FeatureDensity::persist(ModelArchive& archive, Eigen::Index features) {
  Eigen::Index count = centres_.cols();
  archive.numbers("familiarity/gaussians_and_limit", count, limit_);
  archive.matrix("familiarity/centres", centres_, features, count);
  archive.matrix("familiarity/roots", roots_, features, features * count);
}

}  // namespace endorange
