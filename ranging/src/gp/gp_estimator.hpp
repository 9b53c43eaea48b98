#pragma once

#include <memory>

#include "estimator/estimator.hpp"

namespace endorange {

/// Depth and its likely error from the features of a coherent array, by an ensemble of networks.
[[nodiscard]] std::unique_ptr<Estimator> make_gp_estimator(EstimatorKind kind,
                                                           const RangingSettings& settings,
                                                           const ReceiverModel& receiver);

}  // namespace endorange
