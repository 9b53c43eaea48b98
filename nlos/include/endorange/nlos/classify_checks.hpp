#pragma once

#include "endorange/nlos/commands.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

/// The request's settings, with its experiment and its models. Throws InputError with all faults of its
/// options.
[[nodiscard]] ExperimentSettings checked_experiment(const ClassifyRequest& request);

[[nodiscard]] std::vector<Fault> radio_faults(const RadioSettings& radio);

/// Throws InputError if `file` cannot be written, or is one of `inputs`.
void check_classify_output(const std::filesystem::path& file,
                           const std::vector<std::filesystem::path>& inputs);

}  // namespace endorange
