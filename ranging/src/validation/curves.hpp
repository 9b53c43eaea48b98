#pragma once

#include "endorange/ranging/estimates.hpp"
#include "samples/folds.hpp"

namespace endorange {

/// The Cramér-Rao bound on the RMSE over `runs`, if all but the depth and the hardware's errors were known.
/// `components` has an entry for each of `receivers`.
[[nodiscard]] double depth_bound_m(const Measurements& measurements, std::span<const std::size_t> runs,
                                   const ReceiverList& receivers, std::span<const ComponentSet> components,
                                   const Conditions& conditions, double jitter_s);

/// `fold` must test whole runs. Uses OpenMP's threads.
[[nodiscard]] AccuracyCurves accuracy_curves(EstimatorKind kind, const Measurements& measurements,
                                             const Fold& fold, const RangingSettings& settings);

}  // namespace endorange
