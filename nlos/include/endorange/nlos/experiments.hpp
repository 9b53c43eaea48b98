#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "endorange/nlos/evaluation.hpp"

namespace endorange {

/// A plain evaluation, and the experiments of the two papers.
enum class Experiment { evaluation, groups, ratios, tuning, features, network };

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 6> experiment_names{"evaluation", "groups",   "ratios",
                                                                  "tuning",     "features", "network"};

/// How many sets of one group, and of two, are trained on at most.
inline constexpr std::size_t max_training_sets = 20;

struct ExperimentSettings {
  Experiment experiment = Experiment::evaluation;
  std::vector<ClassifierKind> models{};  ///< Without any, the paper's own.
  ClassifierSettings classifier{};
  std::vector<std::string> features{};
  std::vector<std::string> powers{};  ///< If given, the threshold and the DFNN take these and no others.
  std::vector<std::string> range_and_rss{};
  std::vector<double> ratios{};  ///< This and the next three are the paper's own if left empty.
  std::vector<int> tuning_samples{};
  std::vector<int> layers{};
  std::vector<int> units{};
  std::size_t los_rows = ClassMix{}.los_rows;
};

/// For people: "FT-WNB", "mRMR-KNN".
[[nodiscard]] std::string classifier_title(const ClassifierSettings& settings);

/// The trial of one model under the settings, without splits.
[[nodiscard]] ClassifierTrial plain_trial(ClassifierKind kind, const ExperimentSettings& settings);

/// For any experiment but that on groups.
[[nodiscard]] std::vector<ClassifierTrial> experiment_trials(const ExperimentSettings& settings,
                                                             const std::vector<FoldSplit>& splits);

/// Trains on one group or two and tests on the others. Sets that lack a class are left out, and of more than
/// `max_training_sets` a random choice is taken; `notices` says so. Throws InputError if no set is left.
[[nodiscard]] std::vector<ClassifierTrial> group_trials(const ExperimentSettings& settings,
                                                        const RowGroups& groups,
                                                        std::span<const std::uint8_t> nlos,
                                                        std::vector<std::string>& notices);

}  // namespace endorange
