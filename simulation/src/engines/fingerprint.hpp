#pragma once

#include "endorange/phantoms/body.hpp"
#include "endorange/simulation/field_settings.hpp"
#include "endorange/solver/grid.hpp"
#include "endorange/support/digest.hpp"

namespace endorange {

/// Of all that determines the fields of a sweep's runs, except each run's own depth.
[[nodiscard]] Digest sweep_digest(const FieldSettings& settings, const Body& body, const Box& box,
                                  const Grid& grid);

}  // namespace endorange
