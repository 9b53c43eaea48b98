#include "endorange/nlos/classifier.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/table_cells.hpp"
#include "models/bins.hpp"
#include "models/models.hpp"

namespace endorange {
namespace {

struct ClassifierRecipe {
  ModelArrays (*train)(const Links&, const ClassifierSettings&);
  ScorerPointer (*scorer)(const StoredArrays&);
  bool takes_z_scores;
};

const ClassifierRecipe& recipe_of(ClassifierKind kind) {
  // In the order of the enumerators.
  static constexpr std::array<ClassifierRecipe, classifier_names.size()> recipes{{
      {train_threshold, threshold_scorer, false},
      {train_dfnn, dfnn_scorer, true},
      {train_binned_bayes, binned_bayes_scorer, false},
      {train_binned_bayes, binned_bayes_scorer, false},
      {train_binned_bayes, binned_bayes_scorer, false},
      {train_gaussian_bayes, gaussian_bayes_scorer, false},
      {train_neighbours, neighbours_scorer, true},
      {train_svm, svm_scorer, true},
      {train_trees, trees_scorer, false},
      {train_small_network, small_network_scorer, true},
      {train_trees, trees_scorer, false},
  }};
  return recipes.at(static_cast<std::size_t>(kind));
}

std::vector<std::string> varying_features(const Links& links) {
  std::vector<std::string> names;
  for (std::size_t feature = 0; feature < links.width(); ++feature) {
    std::size_t row = 1;
    while (row < links.rows() && links.at(row, feature) == links.at(0, feature)) ++row;
    if (row < links.rows()) names.push_back(links.features[feature]);
  }
  return names;
}

std::vector<std::string> features_to_use(const Links& links, const ClassifierSettings& settings) {
  const bool is_threshold = settings.kind == ClassifierKind::threshold;
  std::vector<std::string> offered = is_threshold ? threshold_features(links.features) : links.features;
  if (is_threshold && settings.threshold_db) return offered;
  std::vector<std::string> varying = varying_features(links);
  if (std::ranges::find_first_of(offered, varying) == offered.end()) {
    throw InputError(
        "--features",
        fmt::format("every feature is constant over the training rows: {}", fmt::join(offered, ", ")),
        "give a feature that differs from link to link");
  }
  if (is_threshold) return offered;
  const auto kept = static_cast<std::size_t>(settings.mrmr_features);
  return kept == 0 || kept >= varying.size() ? varying : mrmr_features(links.with_features(varying), kept);
}

ModelArrays z_score_arrays(const Links& links) {
  const auto rows = static_cast<double>(links.rows());
  std::vector<double> mean(links.width());
  std::vector<double> scale(links.width());
  for (std::size_t row = 0; row < links.rows(); ++row) {
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += links.at(row, i);
  }
  for (double& sum : mean) sum /= rows;
  for (std::size_t row = 0; row < links.rows(); ++row) {
    for (std::size_t i = 0; i < mean.size(); ++i) scale[i] += std::pow(links.at(row, i) - mean[i], 2);
  }
  for (double& sum : scale) sum = sum > 0 ? std::sqrt(rows) / std::sqrt(sum) : 1;
  return {{"mean", mean}, {"scale", scale}};
}

std::vector<double> as_z_scores(std::span<const double> values, std::span<const double> mean,
                                std::span<const double> scale) {
  std::vector<double> z(values.size());
  for (std::size_t start = 0; start < z.size(); start += mean.size()) {
    for (std::size_t i = 0; i < mean.size(); ++i) {
      z[start + i] = std::clamp((values[start + i] - mean[i]) * scale[i], -largest_z_score, largest_z_score);
    }
  }
  return z;
}

ModelArrays fitted_arrays(const Links& links, const ClassifierSettings& settings) {
  const ClassifierRecipe& recipe = recipe_of(settings.kind);
  if (!recipe.takes_z_scores) return recipe.train(links, settings);
  ModelArrays arrays = z_score_arrays(links);
  arrays.merge(recipe.train(
      {links.features, as_z_scores(links.values, arrays["mean"], arrays["scale"]), links.nlos}, settings));
  return arrays;
}

}  // namespace

ClassifierKind classifier_named(std::string_view name, const std::string& place) {
  const std::vector<std::string> names(classifier_names.begin(), classifier_names.end());
  const auto found = std::ranges::find(names, name_key(name));
  if (found != names.end()) return static_cast<ClassifierKind>(found - names.begin());
  throw InputError(place, fmt::format("{} is not one of {}", shown_cell(name), fmt::join(names, ", ")),
                   fmt::format("did you mean {}?", nearest_name(name, names)));
}

const std::vector<double>& StoredArrays::get(const std::string& name) const {
  const auto found = arrays.find(name);
  if (found == arrays.end() || found->second.empty()) throw std::invalid_argument(name + " is missing");
  return found->second;
}

const std::vector<double>& StoredArrays::get(const std::string& name, std::size_t size) const {
  const std::vector<double>& array = get(name);
  if (array.size() == size) return array;
  throw std::invalid_argument(fmt::format("{} has {} numbers, not {}", name, array.size(), size));
}

std::size_t StoredArrays::whole(const std::string& name, double value, std::size_t least, std::size_t most) {
  if (value >= static_cast<double>(least) && value <= static_cast<double>(most) &&
      value == std::floor(value)) {
    return static_cast<std::size_t>(value);
  }
  throw std::invalid_argument(
      fmt::format("{} holds {}, not a whole number from {} to {}", name, value, least, most));
}

ClassifierModel train_classifier(const Links& training, const ClassifierSettings& settings) {
  const std::vector<std::string> features = features_to_use(training, settings);
  return {settings.kind, features,
          features == training.features ? fitted_arrays(training, settings)
                                        : fitted_arrays(training.with_features(features), settings)};
}

Classifier::Classifier(const ClassifierModel& model) : width_(model.features.size()) {
  if (width_ == 0) throw std::invalid_argument("it has no features");
  const ClassifierRecipe& recipe = recipe_of(model.kind);
  const StoredArrays stored{model.arrays, width_};
  if (recipe.takes_z_scores) {
    mean_ = stored.get("mean", width_);
    scale_ = stored.get("scale", width_);
  }
  scorer_ = recipe.scorer(stored);
}

std::vector<double> Classifier::scores(std::span<const double> values) const {
  constexpr std::size_t rows_in_cache = 1024;
  std::vector<double> result(values.size() / width_);
  if (mean_.empty()) {
    scorer_->score(values, result);
    return result;
  }
  for (std::size_t first = 0; first < result.size(); first += rows_in_cache) {
    const std::size_t rows = std::min(rows_in_cache, result.size() - first);
    scorer_->score(as_z_scores(values.subspan(first * width_, rows * width_), mean_, scale_),
                   std::span(result).subspan(first, rows));
  }
  return result;
}

}  // namespace endorange
