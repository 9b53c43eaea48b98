#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "endorange/ranging/receiver.hpp"
#include "endorange/support/run.hpp"

namespace endorange {

enum class LayerChange {
  none,
  slight,   ///< As from one body of a population to the next.
  atypical  ///< Another tissue, a far thicker or thinner layer, or a turned dipole.
};

/// The tissue above an implant, as far as it takes to add or remove some of that with the most water.
struct OverlyingTissue {
  std::function<Complex(double frequency_hz)> wet_index;  ///< Of refraction.
  double wet_m = 0;
  double apparent_depth_m = 0;  ///< As seen from the air: each thickness over its index.
};

/// A run's equivalent layered model: the tissues on the line from its implant to the skin, made flat.
struct LayeredEquivalent {
  /// At each receiver, the fields of a unit point dipole. Empty if the tissues are not known.
  std::function<std::vector<FieldSpectra>(double depth_m, const FrequencyGrid&, LayerChange, RandomEngine&)>
      fields{};
  bool is_exact = false;  ///< Whether `fields` gives the run itself for no change.
  std::optional<OverlyingTissue> overlying{};
};

/// That of a run, at this position in its set. May be called from many threads.
using LayeredEquivalents = std::function<LayeredEquivalent(std::size_t position, const Run&)>;

}  // namespace endorange
