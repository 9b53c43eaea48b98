#pragma once

#include <vector>

#include "endorange/phantoms/body.hpp"
#include "endorange/solver/model.hpp"
#include "endorange/study/field_settings.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

/// As much of the body as the simulation could need, known before the body is.
[[nodiscard]] Box body_region(const FieldSettings& settings);

/// A probe for each receiver, above the skin at its own offset. Adds to `faults` where that is impossible.
[[nodiscard]] std::vector<Probe> place_receivers(const ReceiverSettings& receivers, const Body& body,
                                                 std::vector<Fault>& faults);

/// The part of space that is simulated.
struct Extent {
  Box box;
  Box core;  ///< Has the full resolution: the surroundings of antenna and receivers, up to the highest
             ///< tissue.
};

[[nodiscard]] Extent choose_extent(const FieldSettings& settings, const Body& body,
                                   const std::vector<Probe>& probes);

}  // namespace endorange
