#include "axis_coefficients.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace endorange {
namespace {

double knob(const char* n, double v) {
  const char* t = std::getenv(n);
  return t ? std::atof(t) : v;
}
const double pml_order = knob("PML_M", 3);
const double pml_loss_per_cell = knob("PML_S", 0.5);
const double pml_largest_kappa = knob("PML_K", 3);
const double pml_shift = knob("PML_A", 0.2);

/// `position` counts cells from the low wall; `width_m` is the length that the difference spans.
Stretch stretch_at(double position, double width_m, int cells, const Pml& pml, double time_step_s) {
  const double courant = speed_of_light_m_per_s * time_step_s / width_m;
  const double inside_cells = pml.cells - std::min(position, cells - position);
  if (inside_cells <= 0) return {.scale = static_cast<float>(courant)};

  const double depth = inside_cells / pml.cells;
  const double grading = std::pow(depth, pml_order);
  // σ and α, times Δt / ε₀.
  const double sigma = pml_loss_per_cell * (pml_order + 1) * courant * grading;
  const double alpha = pml_shift * 2 * pi * pml.lowest_frequency_hz * time_step_s * (1 - depth);
  const double kappa = 1 + (pml_largest_kappa - 1) * grading;
  const double decay = std::exp(-(sigma / kappa + alpha));
  return {.scale = static_cast<float>(courant / kappa),
          .pml_decay = static_cast<float>(decay),
          .pml_gain = static_cast<float>(sigma * (decay - 1) / (sigma + kappa * alpha))};
}

}  // namespace

AxisCoefficients axis_coefficients(const GridAxis& axis, const Pml& pml, double time_step_s) {
  AxisCoefficients coefficients;
  for (int cell = 0; cell < axis.cells(); ++cell) {
    coefficients.for_e.push_back(
        cell == 0 ? Stretch{} : stretch_at(cell, axis.dual_width_m(cell), axis.cells(), pml, time_step_s));
    coefficients.for_h.push_back(stretch_at(cell + 0.5, axis.width_m(cell), axis.cells(), pml, time_step_s));
  }
  return coefficients;
}

}  // namespace endorange
