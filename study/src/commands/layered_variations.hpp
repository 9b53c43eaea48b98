#pragma once

#include <functional>

#include "endorange/ranging/validation.hpp"
#include "endorange/simulation/field_settings.hpp"
#include "endorange/support/run.hpp"

namespace endorange {

/// From the tissues that the run's picture shows on the implant's line. Does nothing if it has no picture.
void add_pictured_layers(const Run& run, const FieldSettings& fields, RangingRun& ranging);

/// For a run of the layered engine. `settings` are asked for only when a variation is.
void add_exact_layers(const Run& run, std::function<FieldSettings()> settings, RangingRun& ranging);

}  // namespace endorange
