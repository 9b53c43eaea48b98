#include "endorange/ranging/estimator.hpp"

#include "clean/clean_estimator.hpp"
#include "network/network_estimator.hpp"

namespace endorange {

std::unique_ptr<Estimator> make_estimator(EstimatorKind kind, const RangingSettings& settings,
                                          const ReceiverModel& receiver) {
  if (kind == EstimatorKind::clean) return std::make_unique<CleanEstimator>(settings.clean, receiver);
  return make_network_estimator(kind, settings, receiver);
}

}  // namespace endorange
