#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "endorange/ranging/estimates.hpp"
#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/study/field_settings.hpp"
#include "endorange/study/simulated_run.hpp"

namespace endorange {

/// Cheap, and needs no fields. Returns the protocols that these depths and receivers are too few for,
/// which a study skips. Throws InputError, with case keys as places, if the settings cannot work at all.
[[nodiscard]] std::vector<SkippedProtocol> check_ranging(const FieldSettings& fields,
                                                         const RangingSettings& settings);

/// Trains and tests every estimator under every protocol, with OpenMP's thread count, which does not
/// change the errors. `run_names` are the run files' names, one for each run. `on_progress` may be empty.
[[nodiscard]] Estimates estimate_ranges(std::span<const SimulatedRun> runs,
                                        std::span<const std::string> run_names, const Pulse& pulse,
                                        const RangingSettings& settings,
                                        const EstimateProgress& on_progress = {});

/// Writes errors.csv and ranging.json into `dir`, each atomically.
void write_estimates(const std::filesystem::path& dir, const Estimates& estimates);

/// Throws InputError if either file is missing, damaged or of a later format.
[[nodiscard]] Estimates read_estimates(const std::filesystem::path& dir);

}  // namespace endorange
