#pragma once

#include <memory>

#include "estimator/estimator.hpp"

namespace endorange {

/// Depth from the spectrum of |E × H| and the receiver's height, by an MLP, a C-MLP or an Elman network.
[[nodiscard]] std::unique_ptr<Estimator> make_network_estimator(EstimatorKind kind,
                                                                const RangingSettings& settings,
                                                                const ReceiverModel& receiver);

}  // namespace endorange
