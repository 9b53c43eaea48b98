#pragma once

#include <span>

#include "endorange/localization/localization_settings.hpp"
#include "estimators/locator.hpp"

namespace endorange {

/// Fits the maps' errors to these bodies by maximum likelihood, and then scales the radius so that it holds
/// nine in ten of their implants. Runs on OpenMP's threads, which do not change the result.
[[nodiscard]] Calibration calibrate(const Locator& locator, std::span<const TestBody* const> bodies,
                                    const LocalizationSettings& settings);

}  // namespace endorange
