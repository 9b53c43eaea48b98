#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/nlos/classifier.hpp"

namespace endorange {

inline constexpr std::size_t max_folds = 1000;

/// Puts whole groups into at most `count` folds, each with about the same share of each class. A fold of one
/// group has its name. Without groups, each row is one.
[[nodiscard]] RowGroups deal_folds(const RowGroups& groups, std::span<const std::uint8_t> nlos,
                                   std::size_t count, std::uint64_t seed);

/// Parts the folds into those that train and those that test.
struct FoldSplit {
  std::string name;
  std::vector<std::uint32_t> listed;
  bool trains_on_listed = false;
};

/// Each fold is tested once. Throws InputError, with `remedy`, if a training set would lack a class.
[[nodiscard]] std::vector<FoldSplit> cross_validation(const RowGroups& folds,
                                                      std::span<const std::uint8_t> nlos,
                                                      const std::string& place, const std::string& remedy);

/// Trains on so many LOS rows, or as many as there are, and on `ratio` times as many NLOS rows.
struct ClassMix {
  double ratio = 1;
  std::size_t los_rows = 1000;
};

/// One model under one condition.
struct ClassifierTrial {
  std::string title;
  ClassifierSettings settings;
  std::vector<std::string> features;
  std::vector<FoldSplit> splits;
  std::string condition{};
  std::optional<ClassMix> mix{};
};

/// NLOS is the positive class. A measure is missing if no row counts towards it.
struct Confusion {
  std::size_t true_los = 0;
  std::size_t false_nlos = 0;
  std::size_t false_los = 0;
  std::size_t true_nlos = 0;

  [[nodiscard]] std::size_t los_rows() const { return true_los + false_nlos; }
  [[nodiscard]] std::size_t nlos_rows() const { return true_nlos + false_los; }
  [[nodiscard]] std::size_t rows() const { return los_rows() + nlos_rows(); }
  [[nodiscard]] std::optional<double> los_recall() const;
  [[nodiscard]] std::optional<double> nlos_recall() const;
  [[nodiscard]] std::optional<double> balanced_accuracy() const;

  // With a `ratio`, these are what they would be among that many NLOS links to each LOS link.
  [[nodiscard]] double accuracy(std::optional<double> ratio = {}) const;
  [[nodiscard]] std::optional<double> precision(std::optional<double> ratio = {}) const;
  /// Of always answering the commoner class.
  [[nodiscard]] double majority_accuracy(std::optional<double> ratio = {}) const;
};

struct RocCurve {
  static constexpr std::size_t steps = 200;
  double area = 0;
  std::array<double, steps + 1>
      nlos_recall{};  ///< As the share of LOS links taken for NLOS goes from 0 to 1.
};

/// Missing unless both classes occur. Equal scores count half.
[[nodiscard]] std::optional<RocCurve> roc_curve(std::span<const double> scores,
                                                std::span<const std::uint8_t> nlos);

struct SplitScore {
  std::string name;
  Confusion confusion{};
  std::optional<RocCurve> roc{};
  std::vector<std::string> features{};  ///< Those that the model kept.
  std::size_t training_rows = 0;
  double train_s = 0;  ///< Processor time.
  double predict_s = 0;
};

struct TrialScore {
  ClassifierTrial trial;
  std::vector<SplitScore> splits{};
  Confusion confusion{};  ///< Summed over the splits.
  /// The mean over the splits or, if one of them tests a single class, that of all their scores together.
  std::optional<RocCurve> roc{};
  double train_s = 0;  ///< Of one split, on average.
  double predict_s_per_row = 0;

  [[nodiscard]] std::optional<double> ratio() const {
    return trial.mix ? std::optional(trial.mix->ratio) : std::nullopt;
  }
};

/// Test rows reach a model only when it is finished. `on_progress` is told the share that is done.
[[nodiscard]] std::vector<TrialScore> run_trials(const Links& links, const RowGroups& folds,
                                                 std::span<const ClassifierTrial> trials,
                                                 const std::function<void(double)>& on_progress);

}  // namespace endorange
