#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "endorange/ranging/estimates.hpp"
#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/support/pulse.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// One implant position's fields. It points into the simulation's result, which must outlive it.
struct RangingRun {
  std::string name;
  std::string body;
  double depth_m = 0;
  double pulse_energy_j = 0;  ///< What the simulation sent.
  const Traces* traces = nullptr;
  std::span<const double> heights_m;  ///< One for each receiver.
};

/// How much a study has to train and test on.
struct StudySize {
  std::size_t depths = 0;
  std::size_t heights = 0;  ///< At each offset.
};

/// Those of the settings' protocols that need more depths or heights.
[[nodiscard]] std::vector<SkippedProtocol> skipped_protocols(const StudySize& size,
                                                             const RangingSettings& settings);

/// Trains and tests every estimator under every protocol that the runs allow. The runs must be of
/// different depths and have the same receivers; otherwise this throws InputError.
[[nodiscard]] Estimates validate_estimators(std::span<const RangingRun> runs, const Pulse& pulse,
                                            const RangingSettings& settings,
                                            const EstimateProgress& on_progress = {});

}  // namespace endorange
