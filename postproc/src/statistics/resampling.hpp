#pragma once

#include <optional>

#include "endorange/postproc/statistics/fits.hpp"
#include "statistics/rounding.hpp"

namespace endorange {

/// The p-value of a fit's A², from refitting simulated samples. Empty if most of those cannot be fitted.
[[nodiscard]] std::optional<double> resampled_p_value(const Fit& fit, const Sample& sample,
                                                      const Rounding& rounding, const FitSettings& settings);

}  // namespace endorange
