#include "flags/atypical_classifier.hpp"

#include <algorithm>
#include <vector>

#include "endorange/postproc/statistics/scores.hpp"
#include "storage/archive.hpp"

namespace endorange {

void AtypicalClassifier::train(const FeatureRows& usual, const FeatureRows& atypical, RandomEngine random) {
  const Eigen::Index each = std::min(usual.features.cols(), atypical.features.cols());
  FeatureRows both{
      .features = Eigen::MatrixXf(atypical.features.rows(), 2 * each), .depths_m = {}, .runs = atypical.runs};
  Eigen::VectorXf is_atypical(2 * each);
  for (Eigen::Index i = 0; i < 2 * each; ++i) {
    both.features.col(i) = (i % 2 == 0 ? usual : atypical).features.col(i / 2);
    is_atypical(i) = static_cast<float>(i % 2);
  }
  whitening_.fit(both);
  network_.emplace(both.features.rows())
      .train(whitening_(both.features), is_atypical, random, FeatureNetwork::Target::yes_or_no);
}

void AtypicalClassifier::calibrate(const Eigen::MatrixXf& features, std::size_t runs) {
  constexpr double least_limit = 1;
  if (!network_) return;
  const Eigen::ArrayXf found = log_odds(features);
  std::vector<double> sorted(found.begin(), found.end());
  std::ranges::sort(sorted);
  // A few runs have not shown the rare ones.
  limit_ = std::max(sorted_quantile(sorted, 0.99), least_limit) + 30 / static_cast<double>(runs);
}

void AtypicalClassifier::persist(ModelArchive& archive, Eigen::Index features) {
  if (archive.reading() && archive.has("oddity")) network_.emplace(features);
  if (!network_) return;
  archive.numbers("oddity/limit", limit_);
  whitening_.persist(archive, "oddity", features);
  network_->persist(archive, "oddity/network");
}

}  // namespace endorange
