#include <algorithm>
#include <cmath>
#include <limits>

#include "models/models.hpp"

namespace endorange {
namespace {

class GaussianBayesScorer : public LinkScorer {
 public:
  explicit GaussianBayesScorer(const StoredArrays& stored)
      : width_(stored.width),
        offset_(stored.number("prior")),
        means_(stored.get("class_means", 2 * width_)),
        scales_(stored.get("class_variances", 2 * width_)) {
    for (std::size_t i = 0; i < scales_.size(); ++i) {
      if (scales_[i] <= 0) throw std::invalid_argument("a variance is not positive");
      offset_ += (i < width_ ? 0.5 : -0.5) * std::log(scales_[i]);
      scales_[i] = 1 / std::sqrt(scales_[i]);
    }
  }

  void score(std::span<const double> values, std::span<double> scores) const override {
    const auto surprise = [this](double value, std::size_t i) {
      return std::pow(std::min(std::abs(value - means_[i]) * scales_[i], largest_z_score), 2) / 2;
    };
    for (std::size_t row = 0; row < scores.size(); ++row) {
      double sum = offset_;
      for (std::size_t i = 0; i < width_; ++i) {
        const double value = values[row * width_ + i];
        sum += surprise(value, i) - surprise(value, width_ + i);
      }
      scores[row] = sum;
    }
  }

 private:
  std::size_t width_;
  double offset_;
  std::vector<double> means_;  ///< LOS, then NLOS.
  std::vector<double> scales_;
};

/// The mean of `term(value, position)` for each feature over the LOS rows, and then over the NLOS rows.
template <class Term>
std::vector<double> class_averages(const Links& links, const Term& term) {
  const std::size_t width = links.width();
  std::vector<double> sums(2 * width);
  for (std::size_t row = 0; row < links.rows(); ++row) {
    const std::size_t first = links.nlos[row] * width;
    for (std::size_t i = 0; i < width; ++i) sums[first + i] += term(links.values[row * width + i], first + i);
  }
  const std::size_t nlos_rows = links.nlos_rows();
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] /= static_cast<double>(i < width ? links.rows() - nlos_rows : nlos_rows);
  return sums;
}

}  // namespace

ModelArrays train_gaussian_bayes(const Links& links, const ClassifierSettings& /*settings*/) {
  const std::size_t width = links.width();
  const std::vector<double> means =
      class_averages(links, [](double value, std::size_t /*position*/) { return value; });
  std::vector<double> variances =
      class_averages(links, [&](double value, std::size_t i) { return std::pow(value - means[i], 2); });
  const double share = static_cast<double>(links.nlos_rows()) / static_cast<double>(links.rows());
  std::vector<double> overall(width);
  for (std::size_t i = 0; i < width; ++i) {
    overall[i] = (1 - share) * (variances[i] + share * std::pow(means[i] - means[width + i], 2)) +
                 share * variances[width + i];
  }
  // scikit-learn's smoothing, but only where a class has no spread, so that small units lose nothing.
  constexpr double smoothing = 1e-9;
  const double stand_in = smoothing * std::ranges::max(overall);
  for (std::size_t i = 0; i < variances.size(); ++i) {
    if (variances[i] < smoothing * overall[i % width]) variances[i] = std::min(stand_in, overall[i % width]);
    variances[i] = std::max(variances[i], std::numeric_limits<double>::min());
  }
  return {{"prior", {std::log(share / (1 - share))}}, {"class_means", means}, {"class_variances", variances}};
}

ScorerPointer gaussian_bayes_scorer(const StoredArrays& stored) {
  return std::make_unique<GaussianBayesScorer>(stored);
}

}  // namespace endorange
