#pragma once

#include <memory>

#include "endorange/ranging/estimator_traits.hpp"
#include "estimator/estimator.hpp"

namespace endorange {

[[nodiscard]] std::unique_ptr<Estimator> make_estimator(EstimatorKind kind, const RangingSettings& settings,
                                                        const ReceiverModel& model);

/// The receivers that an estimator uses together, the most useful first: all for a coherent one, and for
/// the others those at the offset nearest the axis.
[[nodiscard]] ReceiverList array_for(EstimatorKind kind, const Measurements& measurements);

/// `new_set_up`: the estimator will meet other hardware than it is trained with.
[[nodiscard]] Conditions conditions_for(const NoiseSettings& noise, EstimatorKind kind, bool new_set_up);

/// With layered bodies only if one of the settings' estimators learns from them.
[[nodiscard]] Measurements measure_runs(const RunSet& runs, const RangingSettings& settings,
                                        const LayeredEquivalents& layers);

}  // namespace endorange
