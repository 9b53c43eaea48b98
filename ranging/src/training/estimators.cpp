#include "training/estimators.hpp"

#include <algorithm>
#include <array>

#include "clean/clean_estimator.hpp"
#include "gp/gp_estimator.hpp"
#include "network/network_estimator.hpp"

namespace endorange {
namespace {

struct EstimatorEntry {
  std::unique_ptr<Estimator> (*make)(EstimatorKind, const RangingSettings&, const ReceiverModel&);
  EstimatorTraits traits{};
};

/// In the order of EstimatorKind.
constexpr std::array estimator_table{
    EstimatorEntry{make_clean_estimator, {.needs_shared_clock = true}},
    EstimatorEntry{make_network_estimator},
    EstimatorEntry{make_network_estimator},
    EstimatorEntry{make_network_estimator},
    EstimatorEntry{make_gp_estimator, {.is_coherent = true, .is_slow_to_train = true}},
};
static_assert(estimator_table.size() == estimator_names.size());

}  // namespace

const EstimatorTraits& traits_of(EstimatorKind kind) {
  return estimator_table.at(static_cast<std::size_t>(kind)).traits;
}

std::unique_ptr<Estimator> make_estimator(EstimatorKind kind, const RangingSettings& settings,
                                          const ReceiverModel& model) {
  return estimator_table.at(static_cast<std::size_t>(kind)).make(kind, settings, model);
}

ReceiverList array_for(EstimatorKind kind, const Measurements& measurements) {
  if (!traits_of(kind).is_coherent) return deal_into_sweeps(measurements.offsets().front()).front();
  ReceiverList receivers;
  for (const ReceiverList& at_offset : measurements.offsets())
    receivers.insert(receivers.end(), at_offset.begin(), at_offset.end());
  return receivers;
}

Conditions conditions_for(const NoiseSettings& noise, EstimatorKind kind, bool new_set_up) {
  if (!noise.enabled) return {};
  SetUpErrors usual = new_set_up ? typical_set_up_errors : SetUpErrors{};
  if (traits_of(kind).needs_shared_clock) usual.clock_offset_s = 0;
  return {.errors = {.gain_db = noise.gain_error_db.value_or(usual.gain_db),
                     .clock_offset_s = noise.clock_offset_s.value_or(usual.clock_offset_s),
                     .misplacement_m = noise.misplacement_m.value_or(usual.misplacement_m),
                     .transmit_gain_db = noise.transmit_gain_error_db}};
}

Measurements measure_runs(const RunSet& runs, const RangingSettings& settings,
                          const LayeredEquivalents& layers) {
  const bool wanted = std::ranges::any_of(settings.estimators, &EstimatorTraits::is_coherent, traits_of);
  return {runs, settings, wanted ? layers : LayeredEquivalents{}};
}

}  // namespace endorange
