#pragma once

#include "endorange/nlos/commands.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

/// The request's settings, with its experiment and its models. Throws InputError with all faults of its
/// options.
[[nodiscard]] ExperimentSettings checked_experiment(const ClassifyRequest& request);

[[nodiscard]] std::vector<Fault> radio_faults(const RadioSettings& radio);

}  // namespace endorange
