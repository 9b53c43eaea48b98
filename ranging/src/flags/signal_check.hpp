#pragma once

#include "endorange/ranging/range_error.hpp"
#include "estimator/estimator.hpp"
#include "features/array_features.hpp"
#include "flags/atypical_classifier.hpp"
#include "flags/feature_density.hpp"

namespace endorange {

/// The out-of-distribution check: whether an observation has a pulse, and is like those of the training. It
/// is the same for every estimator. Threads may share one that is trained.
class SignalCheck {
 public:
  explicit SignalCheck(const ReceiverModel& model) : features_(model) {}

  /// It looks at the channels that `settings.gp.polarizations` allow.
  void train(const Training& training, const RangingSettings& settings, RandomEngine& random);

  [[nodiscard]] const ArrayFeatures& features() const { return features_; }

  /// Sets the limits from features that should pass, best of so many runs that train() has not seen.
  void calibrate(const Eigen::MatrixXf& features, std::size_t runs);

  [[nodiscard]] RangeFlag flag_for(const Observation& observation) const;

  void persist(ModelArchive& archive, std::size_t receivers);

 private:
  ArrayFeatures features_;
  FeatureDensity density_;
  AtypicalClassifier classifier_;
};

}  // namespace endorange
