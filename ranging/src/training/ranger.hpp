#pragma once

#include <memory>
#include <vector>

#include "endorange/ranging/range_error.hpp"
#include "flags/signal_check.hpp"
#include "training/estimators.hpp"

namespace endorange {

/// Any estimator, as one answer from an array of receivers, with an interval and flags.
/// Threads may share one that is trained.
class Ranger {
 public:
  Ranger(EstimatorKind kind, RangingSettings settings, const ReceiverModel& model, ReceiverList receivers);

  /// Before training: it will not be told the receivers' z.
  void ignore_z() { knows_z_ = false; }

  /// Runs that `fold` tests never get in. Those that validate set the intervals' width and the flags' limit.
  TrainingOutcome train(const Measurements& measurements, const Fold& fold, const Conditions& conditions,
                        Thoroughness thoroughness);

  [[nodiscard]] const ReceiverList& receivers() const { return receivers_; }
  /// What it needs of each of them.
  [[nodiscard]] const std::vector<ComponentSet>& components() const { return components_; }
  /// The strongest component of E.
  [[nodiscard]] std::size_t main_axis() const { return check_.features().main_axis(); }

  [[nodiscard]] Observation observe(const Measurements& measurements, std::size_t run,
                                    const NoiseKey& key) const {
    return measurements.observe(run, receivers_, components_, key);
  }
  [[nodiscard]] DepthEstimate estimate(const Observation& observation) const {
    return estimator_->estimate(observation);
  }
  [[nodiscard]] RangeAnswer answer(const Observation& observation) const;

  void persist(ModelArchive& archive);

 private:
  TrainingOutcome fit(const Training& training, bool with_check);
  void calibrate(const Measurements& measurements, const Fold& fold, const Conditions& conditions);

  EstimatorKind kind_;
  RangingSettings settings_;
  ReceiverList receivers_;
  std::vector<ComponentSet> components_;
  bool knows_z_ = true;
  std::unique_ptr<Estimator> estimator_;
  SignalCheck check_;
  double spreads_in_interval_ = 0;  ///< To either side.
  double least_reach_m_ = 0;
  DepthInterval trained_;
  bool extrapolates_ = false;  ///< Whether its answers follow an implant out of the trained depths.
};

}  // namespace endorange
