#include "endorange/solver/differences.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace endorange {
namespace {

/// The stored node or cell of which this one is the image, if it lies beyond a mirror.
int unmirrored(const GridAxis& axis, bool at_centre, int place) {
  if (axis.mirror == Mirror::none) return place;
  return std::max(place, (axis.mirror_cuts_cell() ? 1 : 0) - (at_centre ? 1 : 0) - place);
}

double plain_span_m(const GridAxis& axis, bool at_centre, int place) {
  place = std::clamp(unmirrored(axis, at_centre, place), 0, axis.cells() - 1);
  return at_centre ? axis.width_m(place) : axis.dual_width_m(place);
}

/// The difference of `values`, which lie on the other kind of place, with every term counted as positive.
std::vector<double> absolute_difference(const GridAxis& axis, bool at_centre,
                                        const std::vector<double>& values) {
  std::vector<double> result(values.size());
  for (int place = 0; place < axis.cells(); ++place) {
    int from = place - (at_centre ? 1 : 2);
    for (const double weight : difference_weights(axis, at_centre, place)) {
      const int stored = unmirrored(axis, !at_centre, from++);
      if (stored >= 0 && stored < axis.cells()) result[place] += std::abs(weight) * values[stored];
    }
    result[place] /= span_m(axis, at_centre, place);
  }
  return result;
}

}  // namespace

double tuned_outer_weight(double radians_per_cell) {
  // Exact for a wave along the axis at 0.85 of that wavenumber. Cells of under four to a wavelength carry
  // none of it, so there the weight stops growing.
  const double q = std::clamp(0.425 * radians_per_cell, 0.01, 0.65);
  return (q - std::sin(q)) / (std::sin(3 * q) - 3 * std::sin(q));
}

double outer_weight(const GridAxis& axis, int node) {
  node = unmirrored(axis, false, node);
  const bool is_inside = node >= (axis.mirror == Mirror::none ? 1 : 0) && node < axis.cells();
  return is_inside && !axis.outer_weights.empty() ? axis.outer_weights[node] : 0;
}

std::array<double, 4> difference_weights(const GridAxis& axis, bool at_centre, int place) {
  const double own = outer_weight(axis, place), above = outer_weight(axis, place + 1);
  if (at_centre) return {-own, 2 * own + above - 1, 1 - 2 * above - own, above};
  const double below = outer_weight(axis, place - 1);
  return {-below, 2 * own + below - 1, 1 - 2 * own - above, above};
}

double span_m(const GridAxis& axis, bool at_centre, int place) {
  if (axis.outer_weights.empty()) return at_centre ? axis.width_m(place) : axis.dual_width_m(place);
  const std::array<double, 4> weights = difference_weights(axis, at_centre, place);
  return -weights[0] * plain_span_m(axis, at_centre, place - 1) +
         (weights[2] + weights[3]) * plain_span_m(axis, at_centre, place) +
         weights[3] * plain_span_m(axis, at_centre, place + 1);
}

// For a matrix without negative entries, the largest growth of any positive vector's entries bounds the
// eigenvalues (Collatz and Wielandt), and power iteration tightens the bound.
double largest_squared_wavenumber_per_m2(const GridAxis& axis) {
  constexpr int rounds = 12;
  std::vector<double> field(axis.cells(), 1);
  double bound_per_m2 = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::vector<double> next = absolute_difference(axis, true, absolute_difference(axis, false, field));
    bound_per_m2 = 0;
    for (int cell = 0; cell < axis.cells(); ++cell)
      bound_per_m2 = std::max(bound_per_m2, next[cell] / field[cell]);
    for (int cell = 0; cell < axis.cells(); ++cell) field[cell] = next[cell] / bound_per_m2;
  }
  return bound_per_m2;
}

}  // namespace endorange
