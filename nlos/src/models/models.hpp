#pragma once

#include <memory>
#include <span>
#include <string>

#include "endorange/nlos/classifier.hpp"

namespace endorange {

/// z-scores are cut off here, so that no input can overflow a float.
inline constexpr double largest_z_score = 1e6;

class LinkScorer {
 public:
  virtual ~LinkScorer() = default;
  /// `values` has a row for each of `scores`, which start at zero.
  virtual void score(std::span<const double> values, std::span<double> scores) const = 0;
};

/// A model's arrays, which may come from a damaged file. Everything here throws std::invalid_argument.
struct StoredArrays {
  const ModelArrays& arrays;
  std::size_t width;  ///< The number of features.

  [[nodiscard]] const std::vector<double>& get(const std::string& name) const;
  [[nodiscard]] const std::vector<double>& get(const std::string& name, std::size_t size) const;
  [[nodiscard]] double number(const std::string& name) const { return get(name, 1).front(); }
  /// `value`, from the array `name`, which must be a whole number from `least` to `most`.
  [[nodiscard]] static std::size_t whole(const std::string& name, double value, std::size_t least,
                                         std::size_t most);
};

using ScorerPointer = std::unique_ptr<const LinkScorer>;

/// The one or two of `features` that give the power difference. Throws InputError.
[[nodiscard]] std::vector<std::string> threshold_features(const std::vector<std::string>& features);
[[nodiscard]] ModelArrays train_threshold(const Links& links, const ClassifierSettings& settings);
[[nodiscard]] ScorerPointer threshold_scorer(const StoredArrays& stored);

[[nodiscard]] ModelArrays train_dfnn(const Links& links, const ClassifierSettings& settings);
[[nodiscard]] ScorerPointer dfnn_scorer(const StoredArrays& stored);
[[nodiscard]] ModelArrays train_small_network(const Links& links, const ClassifierSettings& settings);
[[nodiscard]] ScorerPointer small_network_scorer(const StoredArrays& stored);

/// Plain, weighted or fine-tuned, by the settings' kind.
[[nodiscard]] ModelArrays train_binned_bayes(const Links& links, const ClassifierSettings& settings);
[[nodiscard]] ScorerPointer binned_bayes_scorer(const StoredArrays& stored);
[[nodiscard]] ModelArrays train_gaussian_bayes(const Links& links, const ClassifierSettings& settings);
[[nodiscard]] ScorerPointer gaussian_bayes_scorer(const StoredArrays& stored);

[[nodiscard]] ModelArrays train_neighbours(const Links& links, const ClassifierSettings& settings);
[[nodiscard]] ScorerPointer neighbours_scorer(const StoredArrays& stored);

[[nodiscard]] ModelArrays train_svm(const Links& links, const ClassifierSettings& settings);
[[nodiscard]] ScorerPointer svm_scorer(const StoredArrays& stored);

/// One tree or a forest, by the settings' kind.
[[nodiscard]] ModelArrays train_trees(const Links& links, const ClassifierSettings& settings);
[[nodiscard]] ScorerPointer trees_scorer(const StoredArrays& stored);

}  // namespace endorange
