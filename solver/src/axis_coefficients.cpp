#include "axis_coefficients.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/solver/differences.hpp"
#include "endorange/solver/interpolation.hpp"

namespace endorange {
namespace {

constexpr double pml_order = 3;
/// In nepers, for a wave that meets the PML head-on in vacuum. Tissue multiplies it by up to 8, so it is
/// below the usual 0.8.
constexpr double pml_loss_per_cell = 0.5;
constexpr double pml_largest_kappa = 3;
/// The CFS frequency over the lowest one of interest. It absorbs near fields and keeps late times stable.
constexpr double pml_shift = 0.2;

/// `position` counts cells from the low wall; `width_m` is the length that the difference spans.
Stretch stretch_at(double position, double width_m, const GridAxis& axis, const Pml& pml,
                   double time_step_s) {
  const double courant = speed_of_light_m_per_s * time_step_s / width_m;
  const double inside_cells = pml.cells - std::min(position + axis.image_cells(), axis.cells() - position);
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

/// Engines see zero beyond the grid, so the weight of a point beyond a mirror goes to its image.
std::array<double, 4> folded_difference(const GridAxis& axis, bool at_centre, int place) {
  const int first = place - (at_centre ? 1 : 2);
  const std::array<double, 4> weights = difference_weights(axis, at_centre, place);
  std::array<double, 4> folded{};
  for (int tap = 0; tap < 4; ++tap) {
    const auto [cell, weight] =
        folded_weight(axis, !at_centre, {first + tap + axis.image_cells(), weights[tap]});
    const bool is_read = cell >= 0 && (cell < axis.cells() || tap == 2);  // The third point sets the scale.
    if (is_read && cell - first < 4) folded[cell - first] += weight;
  }
  return folded;
}

}  // namespace

AxisCoefficients axis_coefficients(const GridAxis& axis, const Pml& pml, double time_step_s,
                                   bool four_points) {
  AxisCoefficients coefficients;
  for (const bool at_centre : {false, true}) {
    for (int cell = 0; cell < axis.cells(); ++cell) {
      Stretch stretch =
          stretch_at(cell + (at_centre ? 0.5 : 0), span_m(axis, at_centre, cell), axis, pml, time_step_s);
      std::array<double, 4> weights = folded_difference(axis, at_centre, cell);
      if (cell == 0 && !at_centre && axis.mirror != Mirror::magnetic) {
        stretch = {};
        weights = {0, 0, 1, 0};
      }
      stretch.scale = static_cast<float>(stretch.scale * weights[2]);
      (at_centre ? coefficients.for_h : coefficients.for_e).push_back(stretch);
      if (!four_points) continue;
      const auto tap = [&weights](int point) { return static_cast<float>(weights[point] / weights[2]); };
      (at_centre ? coefficients.taps_for_h : coefficients.taps_for_e).push_back({tap(0), tap(1), tap(3)});
    }
  }
  return coefficients;
}

}  // namespace endorange
