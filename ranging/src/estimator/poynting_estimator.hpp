#pragma once

#include <span>
#include <utility>
#include <vector>

#include "estimator/estimator.hpp"

namespace endorange {

struct TrainingRow {
  Reception reception;
  /// Set apart from the other rows in the way that the test rows are, so it can tell when to stop.
  bool validates = false;
};

/// Receivers at one offset, in order of height, with the implant at one known depth.
struct TrainingSweep {
  double depth_m = 0;
  std::vector<TrainingRow> rows;
  std::size_t body = 0;
};

/// What the paper's estimators share: they see |E × H| at receivers above one another.
class PoyntingEstimator : public Estimator {
 public:
  explicit PoyntingEstimator(ReceiverModel model) : model_(std::move(model)) {}

  TrainingOutcome train(const Training& training, RandomEngine& random) final {
    return fit(training_sweeps(training), random);
  }
  [[nodiscard]] std::vector<ComponentSet> components(std::size_t receivers) const final {
    std::vector sets(receivers, all_components);
    return sets;
  }
  /// The median of depths_m().
  [[nodiscard]] DepthEstimate estimate(const Observation& observation) const final;

  /// The only way from the measurements to fit(): rows that the fold tests never get in.
  [[nodiscard]] std::vector<TrainingSweep> training_sweeps(const Training& training) const;

 private:
  /// How many training rows it can use, if noise draws multiply `distinct_rows` depths and receivers.
  [[nodiscard]] virtual std::size_t wanted_rows(std::size_t distinct_rows) const = 0;

  virtual TrainingOutcome fit(std::span<const TrainingSweep> sweeps, RandomEngine& random) = 0;

  /// One for each reception, or one for them all.
  [[nodiscard]] virtual std::vector<double> depths_m(std::span<const Reception> sweep) const = 0;

  ReceiverModel model_;
};

/// More heights than 100 are dealt out to several sweeps, so that the steps of a sequence stay few.
[[nodiscard]] std::vector<ReceiverList> deal_into_sweeps(const ReceiverList& receivers);

}  // namespace endorange
