#pragma once

#include <vector>

#include "endorange/phantoms/body.hpp"
#include "endorange/simulation/field_settings.hpp"
#include "endorange/solver/model.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

[[nodiscard]] inline bool is_flat(const BodySettings& body) {
  return std::holds_alternative<LayerSettings>(body);
}

/// The least box that holds this one and is symmetric about 0 along `axis`.
[[nodiscard]] Box centred(Box box, int axis);

/// As much of the body as the simulation could need, known before the body is.
[[nodiscard]] Box body_region(const FieldSettings& settings);

/// A probe for each receiver, above the skin at its own offset. Adds to `faults` where that is impossible.
[[nodiscard]] std::vector<Probe> place_receivers(const ReceiverSettings& receivers, const Body& body,
                                                 std::vector<Fault>& faults);

class PlacedParts;

/// The part of space that is simulated.
struct Extent {
  Box box;
  Box core;  ///< The way of the signal: from the antenna to the skin around it and around the receivers.
  double highest_tissue_m = 0;
  std::shared_ptr<const PlacedParts> receiving{};  ///< The receiving antenna, if there is one.
};

[[nodiscard]] Extent choose_extent(const FieldSettings& settings, const Body& body,
                                   const std::vector<Probe>& probes);

}  // namespace endorange
