#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "endorange/nlos/links.hpp"

namespace endorange {

enum class ClassifierKind { threshold, dfnn, ftwnb, wnb, nb, gnb, knn, svm, tree, nn, forest };

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 11> classifier_names{
    "threshold", "dfnn", "ftwnb", "wnb", "nb", "gnb", "knn", "svm", "tree", "nn", "forest"};

[[nodiscard]] constexpr std::string_view name_of(ClassifierKind kind) {
  return classifier_names.at(static_cast<std::size_t>(kind));
}

/// Ignores letter case and hyphens. Throws InputError at `place`.
[[nodiscard]] ClassifierKind classifier_named(std::string_view name, const std::string& place);

inline constexpr int max_hidden_layers = 16;
inline constexpr int max_hidden_units = 1024;
/// An SVM's training time grows as the square of this, or faster.
inline constexpr std::size_t max_svm_rows = 200'000;

struct ClassifierSettings {
  ClassifierKind kind = ClassifierKind::dfnn;
  std::uint64_t seed = 1;
  int mrmr_features = 0;                 ///< How many features mRMR keeps; 0 keeps all.
  std::optional<double> threshold_db{};  ///< Without it, the threshold is fitted.
  int layers = 2;                        ///< This and the next two are the DFNN's.
  int units = 50;
  int epochs = 100;
  std::optional<int> tuning_samples{};  ///< FT-WNB stops tuning after this many misclassified samples.
  int neighbours = 5;
  int trees = 100;
};

using ModelArrays = std::map<std::string, std::vector<double>>;

/// All that training found, in the form in which it is saved.
struct ClassifierModel {
  ClassifierKind kind = ClassifierKind::dfnn;
  std::vector<std::string> features;  ///< Those that it uses, in the order in which it takes them.
  ModelArrays arrays;
};

/// Drops constant features, selects, scales and fits, all from `training` alone, which has both classes.
/// Throws InputError if the model cannot use these features or this many rows.
[[nodiscard]] ClassifierModel train_classifier(const Links& training, const ClassifierSettings& settings);

class LinkScorer;

/// A model made ready for use. Any thread may call it.
class Classifier {
 public:
  /// Throws std::invalid_argument if the arrays do not fit together.
  explicit Classifier(const ClassifierModel& model);

  /// One finite score for each row of `values`, which holds the model's features. Above zero means NLOS.
  [[nodiscard]] std::vector<double> scores(std::span<const double> values) const;

 private:
  std::size_t width_;
  std::vector<double> mean_;  ///< Empty unless the model takes z-scores.
  std::vector<double> scale_;
  std::shared_ptr<const LinkScorer> scorer_;
};

/// C99 source that needs no library and does the same arithmetic as Classifier. Its names start with
/// `prefix`. Throws InputError unless the model is a network or a binned naive Bayes and `prefix` is an
/// identifier.
[[nodiscard]] std::string c_header(const ClassifierModel& model, const std::string& prefix);

}  // namespace endorange
