#include "scheme.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "endorange/solver/differences.hpp"

namespace endorange {
namespace {

/// Of the dual cell that an E edge passes through.
double cross_section_m2(const Grid& grid, const YeePoint& edge) {
  const int a = (edge.axis + 1) % 3, b = (edge.axis + 2) % 3;
  return span_m(grid.axes[a], false, edge.cell[a]) * span_m(grid.axes[b], false, edge.cell[b]);
}

}  // namespace

RowMedia classify_row(const PlaneCoefficients& plane, int row_length, int j) {
  const std::size_t start = std::size_t{1} * j * row_length;
  std::uint32_t known = plane.edges[0][start];
  const EdgeCoefficients& first = plane.palette[known];
  for (const auto& edges : plane.edges) {
    for (const std::uint32_t entry : std::span(&edges[start], row_length)) {
      if (entry != known && plane.palette[entry] != first) return RowMedia::mixed;
      known = entry;
    }
  }
  return first == vacuum_edge ? RowMedia::vacuum : RowMedia::uniform;
}

Scheme::Scheme(const Model& model) : model_(model) {
  const double step_s = model.time_step_s;
  for (int axis = 0; axis < 3; ++axis)
    axes_[axis] = axis_coefficients(model.grid.axes[axis], model.pml, step_s, has_four_points());
  for (int pole = 0; pole < poles(); ++pole) {
    const double tau_s = model.relaxation_times_s[pole];
    pole_decay_.at(pole) = static_cast<float>((2 * tau_s - step_s) / (2 * tau_s + step_s));
  }
  for (const LumpedPort& port : model.ports) add_port(port);
  for (const PointDipole& dipole : model.dipoles) add_dipole(dipole);
}

void Scheme::add_port(const LumpedPort& port) {
  const Stencil edges = port_stencil(model_.grid, port);
  double length_m = 0;
  for (const WeightedPoint& edge : edges) length_m += std::abs(edge.weight);
  for (const WeightedPoint& edge : edges) {
    if (edge.is_image) continue;
    const double share =
        edge.weight / span_m(model_.grid.axes[edge.point.axis], true, edge.point.cell[edge.point.axis]);
    const double per_ohm_m2 = share / (port.resistance_ohm * cross_section_m2(model_.grid, edge.point));
    driven_edges_.push_back(
        {edge.point, static_cast<int>(sources_.size()), per_ohm_m2, std::abs(per_ohm_m2) * length_m});
  }
  sources_.push_back(port.source_v);
}

// A dipole is spread with the weights that a probe gathers with, which keeps the scheme reciprocal.
void Scheme::add_dipole(const PointDipole& dipole) {
  const Grid& grid = model_.grid;
  for (int axis = 0; axis < 3; ++axis) {
    if (dipole.direction[axis] == 0) continue;
    for (const WeightedPoint& edge :
         interpolation_stencil(grid, Field::e, axis, {dipole.position_m, dipole.surroundings})) {
      if (edge.is_image) continue;
      const double volume_m3 =
          cross_section_m2(grid, edge.point) * span_m(grid.axes[axis], true, edge.point.cell[axis]);
      driven_edges_.push_back({edge.point, static_cast<int>(sources_.size()),
                               dipole.direction[axis] * edge.weight / volume_m3, 0});
    }
  }
  sources_.push_back(dipole.moment_a_m);
}

// Loss and poles by the trapezoidal rule: P' = a P + b (E' + E). Storing q = (P - b E) / ((1 + a) b) instead
// of P gives q' = a q + E, which needs no coefficient of the medium.
EdgeCoefficients Scheme::edge_coefficients(const Medium& medium) const {
  const double loss = medium.conductivity_s_per_m * model_.time_step_s / (2 * vacuum_permittivity_f_per_m);
  std::array<double, 2 + max_debye_poles> factors{medium.eps_inf - loss, 1};
  double of_new_e = medium.eps_inf + loss;
  for (int pole = 0; pole < poles(); ++pole) {
    const double a = pole_decay_[pole];
    const double b = medium.delta_eps[pole] * (1 - a) / 2;
    of_new_e += b;
    factors[0] -= a * b;
    factors[2 + pole] = (1 - a * a) * b;
  }
  EdgeCoefficients coefficients;
  std::ranges::transform(factors, coefficients.begin(),
                         [of_new_e](double factor) { return static_cast<float>(factor / of_new_e); });
  return coefficients;
}

PlaneCoefficients Scheme::plane(int k) const {
  PlaneMedia media = model_.sample_plane(k);
  const auto entry_of = [&](const YeePoint& point) -> std::uint32_t& {
    return media.edges[point.axis][std::size_t{1} * point.cell[1] * shape()[0] + point.cell[0]];
  };
  std::vector<DrivenEdge> driven;
  for (const DrivenEdge& edge : driven_edges_) {
    if (edge.point.cell[2] != k || entry_of(edge.point) == PlaneMedia::metal) continue;
    Medium loaded = media.palette[entry_of(edge.point)];
    loaded.conductivity_s_per_m += edge.conductivity_s_per_m;
    entry_of(edge.point) = static_cast<std::uint32_t>(media.palette.size());
    media.palette.push_back(loaded);
    driven.push_back(edge);
  }

  PlaneCoefficients plane;
  for (const Medium& medium : media.palette) plane.palette.push_back(edge_coefficients(medium));
  for (const DrivenEdge& edge : driven) {
    const double curl_per_drive =
        -edge.current_density_per_drive * model_.time_step_s / vacuum_permittivity_f_per_m;
    plane.injections.push_back({edge.point, edge.source,
                                static_cast<float>(plane.palette[entry_of(edge.point)][1] * curl_per_drive)});
  }
  for (auto& entries : media.edges) {
    std::ranges::replace(entries, PlaneMedia::metal, static_cast<std::uint32_t>(plane.palette.size()));
  }
  plane.palette.emplace_back();
  plane.edges = std::move(media.edges);
  return plane;
}

}  // namespace endorange
