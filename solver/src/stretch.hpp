#pragma once

namespace endorange {

/// What turns a difference along one axis into a term of a curl, at one place.
struct Stretch {
  float scale = 0;  ///< c Δt / (κ Δ). Zero holds the fields on a metal wall at zero.
  float pml_decay = 0;
  float pml_gain = 0;  ///< Zero outside the PML.
};

/// The weights of a four-point difference, over that of its third point. That one is in Stretch::scale.
template <class V>
struct Taps {
  V first, second, fourth;
};

}  // namespace endorange
