#pragma once

#include <vector>

#include "endorange/solver/model.hpp"

namespace endorange {

/// What turns a difference along one axis into a term of a curl, at one place.
struct Stretch {
  float scale = 0;  ///< c Δt / (κ Δ). Zero holds the fields on a metal wall at zero.
  float pml_decay = 0;
  float pml_gain = 0;  ///< Zero outside the PML.
};

struct AxisCoefficients {
  std::vector<Stretch> for_e;  ///< At the nodes.
  std::vector<Stretch> for_h;  ///< At the cell centres.

  [[nodiscard]] bool absorbs(int cell) const {
    return for_e[cell].pml_gain != 0 || for_h[cell].pml_gain != 0;
  }
};

[[nodiscard]] AxisCoefficients axis_coefficients(const GridAxis& axis, const Pml& pml, double time_step_s);

}  // namespace endorange
