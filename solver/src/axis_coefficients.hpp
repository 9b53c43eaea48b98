#pragma once

#include <vector>

#include "endorange/solver/model.hpp"
#include "stretch.hpp"

namespace endorange {

struct AxisCoefficients {
  std::vector<Stretch> for_e;                       ///< At the nodes.
  std::vector<Stretch> for_h;                       ///< At the cell centres.
  std::vector<Taps<float>> taps_for_e, taps_for_h;  ///< Likewise; empty in Yee's scheme.

  [[nodiscard]] bool absorbs(int cell) const {
    return for_e[cell].pml_gain != 0 || for_h[cell].pml_gain != 0;
  }
};

[[nodiscard]] AxisCoefficients axis_coefficients(const GridAxis& axis, const Pml& pml, double time_step_s,
                                                 bool four_points);

}  // namespace endorange
