#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "endorange/ranging/range_error.hpp"
#include "gp/array_features.hpp"
#include "gp/deep_gp.hpp"
#include "gp/familiarity.hpp"
#include "gp/oddity.hpp"
#include "samples/folds.hpp"

namespace endorange {

/// The receivers that an estimator uses together, the most useful first: all for gp, and for the others
/// those at the offset nearest the axis.
[[nodiscard]] ReceiverList array_for(EstimatorKind kind, const Measurements& measurements);

enum class Thoroughness {
  full,
  quick  ///< A shorter training, and neither intervals nor flags.
};

/// Any estimator, as one answer from an array of receivers, with an interval and flags.
/// Threads may share one that is trained.
class Ranger {
 public:
  Ranger(EstimatorKind kind, RangingSettings settings, const ReceiverModel& model, ReceiverList receivers);

  /// Before training: it will not be told the receivers' z.
  void ignore_z() { knows_z_ = false; }

  /// Runs that `fold` tests never get in. Those that validate set the intervals' width and the flags' limit.
  TrainingEffort train(const Measurements& measurements, const Fold& fold, const Conditions& conditions,
                       Thoroughness thoroughness);

  [[nodiscard]] const ReceiverList& receivers() const { return receivers_; }
  /// What it needs of each of them.
  [[nodiscard]] const std::vector<ComponentSet>& components() const { return components_; }
  /// The strongest component of E.
  [[nodiscard]] std::size_t main_axis() const { return features_.main_axis(); }

  [[nodiscard]] Observation observe(const Measurements& measurements, std::size_t run,
                                    const NoiseKey& key) const {
    return measurements.observe(run, receivers_, components_, key);
  }
  [[nodiscard]] DepthBelief believe(const Observation& observation) const;
  [[nodiscard]] RangeAnswer answer(const Observation& observation) const;

  void persist(ModelArchive& archive);

 private:
  void choose_components();
  TrainingEffort fit(const Measurements& measurements, const Fold& fold, const Conditions& conditions,
                     Thoroughness thoroughness);
  TrainingEffort train_estimator(const Measurements& measurements, const Fold& fold,
                                 const Conditions& conditions);
  void calibrate(const Measurements& measurements, const Fold& fold, const Conditions& conditions);

  EstimatorKind kind_;
  RangingSettings settings_;
  ReceiverModel model_;
  ReceiverList receivers_;
  std::vector<ComponentSet> components_;
  bool knows_z_ = true;
  ArrayFeatures features_;
  Familiarity familiarity_;
  Oddity oddity_;
  DeepGp gp_;
  std::unique_ptr<Estimator> estimator_;  ///< Null for gp.
  double spreads_in_interval_ = 0;        ///< To either side.
  double least_reach_m_ = 0;
  DepthInterval trained_;
  bool extrapolates_ = false;  ///< Whether its answers follow an implant out of the trained depths.
};

}  // namespace endorange
