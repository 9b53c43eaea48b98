#pragma once

#include <cstddef>
#include <vector>

#include "endorange/ranging/estimates.hpp"
#include "endorange/ranging/layered_equivalent.hpp"
#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/support/run_set.hpp"

namespace endorange {

/// How much a study has to train and test on.
struct StudySize {
  std::size_t depths = 0;
  std::size_t heights = 0;  ///< At each offset.
  std::size_t bodies = 1;
  std::size_t sites = 1;  ///< Over all bodies.
};

/// Those of the settings' protocols that need more depths, heights or bodies.
[[nodiscard]] std::vector<SkippedProtocol> skipped_protocols(const StudySize& size,
                                                             const RangingSettings& settings);

/// Trains and tests every estimator under every protocol that the runs allow.
/// Each run is loaded once, and only its spectra are kept. Throws InputError if the runs do not belong
/// together.
[[nodiscard]] Estimates validate_estimators(const RunSet& runs, const RangingSettings& settings,
                                            const LayeredEquivalents& layers = {},
                                            const EstimateProgress& on_progress = {});

}  // namespace endorange
