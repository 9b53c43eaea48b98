#include "endorange/nlos/experiments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "endorange/support/errors.hpp"
#include "endorange/support/random_choice.hpp"

namespace endorange {
namespace {

template <class Value>
std::vector<Value> given_or(const std::vector<Value>& given, std::initializer_list<Value> usual) {
  return given.empty() ? std::vector<Value>(usual) : given;
}

std::vector<ClassifierTrial> model_trials(const ExperimentSettings& settings,
                                          std::initializer_list<ClassifierKind> usual) {
  std::vector<ClassifierTrial> trials;
  for (const ClassifierKind kind : given_or(settings.models, usual))
    trials.push_back(plain_trial(kind, settings));
  return trials;
}

std::vector<ClassifierTrial> ratio_trials(const ExperimentSettings& settings) {
  using enum ClassifierKind;
  std::vector<ClassifierTrial> models = model_trials(settings, {ftwnb, wnb, nb});
  if (settings.models.empty()) {
    ExperimentSettings selecting = settings;
    if (selecting.classifier.mrmr_features == 0) selecting.classifier.mrmr_features = 5;
    for (const ClassifierKind kind : {knn, svm, tree, gnb, nn})
      models.push_back(plain_trial(kind, selecting));
  }
  std::vector<ClassifierTrial> trials;
  for (const double ratio : given_or(settings.ratios, {0.1, 0.5, 1.0})) {
    for (ClassifierTrial trial : models) {
      trial.condition = fmt::format("{:g}", ratio);
      trial.mix = {ratio, settings.los_rows};
      trials.push_back(std::move(trial));
    }
  }
  return trials;
}

/// The FT-WNB paper's other experiments have a tenth as many NLOS links as LOS links.
std::vector<ClassifierTrial> imbalanced_trials(const ExperimentSettings& settings) {
  std::vector<ClassifierTrial> trials;
  for (const double ratio : given_or(settings.ratios, {0.1})) {
    for (ClassifierTrial& trial : model_trials(settings, {ClassifierKind::ftwnb})) {
      trial.title += fmt::format(" at {:g}:1", ratio);
      trial.mix = {ratio, settings.los_rows};
      trials.push_back(std::move(trial));
    }
  }
  return trials;
}

std::vector<ClassifierTrial> tuning_trials(const ExperimentSettings& settings) {
  std::vector<ClassifierTrial> trials;
  for (const int samples : given_or(settings.tuning_samples, {0, 10, 20, 40, 100, 400, 2000})) {
    for (ClassifierTrial& trial : imbalanced_trials(settings)) {
      trial.condition = std::to_string(samples);
      trial.settings.tuning_samples = samples;
      trials.push_back(std::move(trial));
    }
  }
  return trials;
}

std::vector<ClassifierTrial> feature_trials(const ExperimentSettings& settings) {
  std::vector<ClassifierTrial> trials;
  for (const bool all : {false, true}) {
    for (ClassifierTrial& trial : imbalanced_trials(settings)) {
      trial.features = all ? settings.features : settings.range_and_rss;
      trial.condition = all ? fmt::format("all {}", trial.features.size()) : "range and RSS";
      trials.push_back(std::move(trial));
    }
  }
  return trials;
}

std::vector<ClassifierTrial> depth_and_width_trials(const ExperimentSettings& settings) {
  std::vector<ClassifierTrial> trials;
  for (const int layers : given_or(settings.layers, {1, 2, 3, 4, 5})) {
    for (const int units : given_or(settings.units, {25, 50, 100, 200})) {
      ClassifierTrial& trial = trials.emplace_back(plain_trial(ClassifierKind::dfnn, settings));
      trial.title += fmt::format(", {} units", units);
      trial.condition = std::to_string(layers);
      trial.settings.layers = layers;
      trial.settings.units = units;
    }
  }
  return trials;
}

std::vector<FoldSplit> training_sets(const RowGroups& groups, std::span<const std::uint8_t> nlos, bool pairs,
                                     std::uint64_t seed, std::vector<std::string>& notices) {
  constexpr unsigned both_classes = 3;
  std::vector<unsigned> classes(groups.names.size());
  for (std::size_t row = 0; row < nlos.size(); ++row) classes[groups.of_row[row]] |= 1U << nlos[row];
  std::vector<std::array<std::uint32_t, 2>> sets;
  std::size_t possible = 0;
  for (std::uint32_t first = 0; first < classes.size(); ++first) {
    for (std::uint32_t second = pairs ? first + 1 : first; second < (pairs ? classes.size() : first + 1);
         ++second, ++possible) {
      if ((classes[first] | classes[second]) == both_classes) sets.push_back({first, second});
    }
  }
  const char* what = pairs ? "pairs of groups" : "groups";
  if (sets.size() < possible) {
    notices.push_back(fmt::format("Of the {} {}, {} have one class only, and cannot train a model.", possible,
                                  what, possible - sets.size()));
  }
  if (sets.size() > max_training_sets) {
    notices.push_back(fmt::format("Of the {} {} that can train a model, {} were drawn at random.",
                                  sets.size(), what, max_training_sets));
  }
  RandomEngine random = random_stream(seed, {});
  const std::vector<bool> drawn = random_choice(sets.size(), max_training_sets, random);
  std::vector<FoldSplit> splits;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const auto [first, second] = sets[i];
    if (drawn[i])
      splits.push_back(
          {groups.names[first] + (pairs ? " + " + groups.names[second] : ""), {first, second}, true});
  }
  return splits;
}

}  // namespace

std::string classifier_title(const ClassifierSettings& settings) {
  // In the order of the enumerators.
  constexpr std::array<const char*, classifier_names.size()> titles{
      "fitted threshold", "DFNN", "FT-WNB", "WNB", "NB", "Gaussian NB", "KNN", "SVM", "tree", "NN", "forest"};
  const std::string title = titles.at(static_cast<std::size_t>(settings.kind));
  if (settings.kind != ClassifierKind::threshold) return (settings.mrmr_features > 0 ? "mRMR-" : "") + title;
  return settings.threshold_db ? fmt::format("{:g} dB threshold", *settings.threshold_db) : title;
}

ClassifierTrial plain_trial(ClassifierKind kind, const ExperimentSettings& settings) {
  ClassifierSettings classifier = settings.classifier;
  classifier.kind = kind;
  const bool takes_powers =
      !settings.powers.empty() && (kind == ClassifierKind::threshold || kind == ClassifierKind::dfnn ||
                                   settings.experiment == Experiment::groups);
  return {classifier_title(classifier), classifier, takes_powers ? settings.powers : settings.features, {}};
}

std::vector<ClassifierTrial> experiment_trials(const ExperimentSettings& settings,
                                               const std::vector<FoldSplit>& splits) {
  std::vector<ClassifierTrial> trials;
  switch (settings.experiment) {
    case Experiment::ratios:
      trials = ratio_trials(settings);
      break;
    case Experiment::tuning:
      trials = tuning_trials(settings);
      break;
    case Experiment::features:
      trials = feature_trials(settings);
      break;
    case Experiment::network:
      trials = depth_and_width_trials(settings);
      break;
    default:
      trials = model_trials(settings, {ClassifierKind::dfnn});
  }
  for (ClassifierTrial& trial : trials) trial.splits = splits;
  return trials;
}

std::vector<ClassifierTrial> group_trials(const ExperimentSettings& settings, const RowGroups& groups,
                                          std::span<const std::uint8_t> nlos,
                                          std::vector<std::string>& notices) {
  using enum ClassifierKind;
  const std::size_t count = groups.names.size();
  std::vector<ClassifierTrial> trials;
  for (std::size_t size = 1; size <= 2 && size < count && count <= max_folds; ++size) {
    const std::vector<FoldSplit> splits =
        training_sets(groups, nlos, size == 2, settings.classifier.seed, notices);
    if (splits.empty()) continue;
    for (ClassifierTrial& trial : model_trials(settings, {dfnn, svm, threshold})) {
      trial.condition = std::to_string(size);
      trial.splits = splits;
      trials.push_back(std::move(trial));
    }
  }
  if (!trials.empty()) return trials;
  throw InputError("--group",
                   fmt::format("this experiment needs 2 to {} groups, of which one or two hold both classes "
                               "and leave another to test on; there are {}",
                               max_folds, count),
                   "name a column of people, positions or rooms");
}

}  // namespace endorange
