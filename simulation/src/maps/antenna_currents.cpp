#include "maps/antenna_currents.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "endorange/postproc/spectrum.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

Antenna along_axes(Antenna antenna) {
  antenna.tilt_rad = antenna.azimuth_rad = antenna.roll_rad = 0;
  return antenna;
}

/// E at `to_m` from a dipole of 1 A·m along `axis` at the origin.
Eigen::Vector3cd dipole_field(const Eigen::Vector3d& to_m, int axis, double frequency_hz,
                              Complex permittivity) {
  const double radians_per_m = 2 * pi * frequency_hz / speed_of_light_m_per_s, distance_m = to_m.norm();
  const Complex phase = Complex{0, 1} * radians_per_m * std::sqrt(permittivity) * distance_m,
                near = (1.0 + phase) / (phase * phase);
  const Eigen::Vector3d out = to_m / distance_m;
  return Complex{0, -radians_per_m * vacuum_impedance_ohm} * std::exp(-phase) / (4 * pi * distance_m) *
         ((1.0 + near) * Eigen::Vector3d::Unit(axis).cast<Complex>() -
          (1.0 + 3.0 * near) * out[axis] * out.cast<Complex>());
}

/// Adds each element's moment at one frequency, and returns the share of `fields` that is left. A little
/// damping keeps out large currents that cancel, which would magnify the maps' errors.
double fit_moments(std::vector<CurrentElement>& elements, const Traces& traces,
                   const Eigen::VectorXcd& fields, double frequency_hz, Complex permittivity) {
  constexpr double damping = 1e-3;
  Eigen::MatrixXcd radiated(fields.size(), elements.size());
  for (Eigen::Index column = 0; column < radiated.cols(); ++column) {
    for (Eigen::Index row = 0; row < radiated.rows(); row += 3) {
      radiated.col(column).segment<3>(row) =
          dipole_field(as_vector(traces.receivers[row / 3].position_m) - as_vector(elements[column].offset_m),
                       elements[column].axis, frequency_hz, permittivity);
    }
  }
  Eigen::MatrixXcd normal = radiated.adjoint().lazyProduct(radiated);
  normal.diagonal().array() += damping * normal.diagonal().mean();
  const Eigen::VectorXcd moments = normal.ldlt().solve(radiated.adjoint().lazyProduct(fields).eval());
  for (Eigen::Index column = 0; column < moments.size(); ++column)
    elements[column].moments_a_m.push_back(moments[column]);
  return (radiated.lazyProduct(moments) - fields).norm() / fields.norm();
}

}  // namespace

double antenna_reach_m(const Antenna& antenna) {
  return antenna.kind == AntennaKind::point_dipole
             ? 0
             : as_vector(antenna_half_size_m(along_axes(antenna))).norm();
}

std::vector<CurrentElement> current_elements(const Antenna& antenna, double shortest_wave_m) {
  constexpr double dipoles_per_wave = 3, most_along_axis = 15;
  if (antenna.kind == AntennaKind::point_dipole) return {CurrentElement{}};
  const Vec3 half_m = antenna_half_size_m(along_axes(antenna));
  const double longest_m = 2 * std::ranges::max(half_m);
  const double pitch_m =
      std::clamp(shortest_wave_m / dipoles_per_wave, longest_m / most_along_axis, longest_m / 3);
  VoxelIndex counts{};
  for (int axis = 0; axis < 3; ++axis)
    counts[axis] = static_cast<int>(std::ceil(2 * half_m[axis] / pitch_m - 0.01));
  std::vector<CurrentElement> elements;
  for (int axis = 0; axis < (antenna.kind == AntennaKind::custom ? 3 : 2); ++axis) {
    for_each_voxel(counts, [&](const VoxelIndex& index) {
      CurrentElement& element = elements.emplace_back(CurrentElement{.axis = axis});
      for (int along = 0; along < 3; ++along)
        element.offset_m[along] = half_m[along] * (2 * index[along] + 1 - counts[along]) / counts[along];
    });
  }
  return elements;
}

Scene antenna_scene(const FieldSettings& settings, const Tissue& tissue) {
  constexpr int receivers = 200;
  constexpr double skin_m = 10, clearance_m = 15 * millimetre;
  Scene scene{.body = view_body(make_body(LayerSettings{{{tissue.name, {}}}}, {&tissue, 1}, {}),
                                {.origin_m = {0, 0, -skin_m}}, {}),
              .is_flat = true,
              .implant = along_axes(settings.antenna),
              .places = {{{}, skin_m, {0, 0, skin_m}}},
              .pulse = settings.pulse,
              .solver = {.cell_m = {}, .margin_m = clearance_m, .fineness = settings.solver.fineness}};
  const Eigen::Array3d half_m = as_vector(antenna_half_size_m(scene.implant)).array() + clearance_m;
  for (int number = 0; number < receivers; ++number) {
    const double x = 1 - 2 * (number + 0.5) / receivers, around_rad = number * pi * (3 - std::sqrt(5.0)),
                 radius = std::sqrt(1 - x * x);
    const Vec3 point_m = as_vec3(
        (half_m * Eigen::Array3d(x, radius * std::cos(around_rad), radius * std::sin(around_rad))).matrix());
    scene.receivers.push_back({point_m, -skin_m, {point_m}});
  }
  return scene;
}

double fit_currents(const Antenna& antenna, const Traces& traces, std::span<const Complex> permittivities,
                    FieldMaps& maps) {
  const std::vector<double>& frequencies_hz = maps.layout.frequencies_hz;
  const SpectrumSampler sampler(traces.samples(), traces.interval_s,
                                {frequencies_hz.front(), maps.layout.step_hz(), frequencies_hz.size()});
  const std::vector<Complex> source = sampler(traces.source);
  Eigen::MatrixXcd fields(3 * traces.receivers.size(), source.size());
  std::vector<double> trace(traces.samples());
  for (Eigen::Index row = 0; row < fields.rows(); ++row) {
    std::ranges::transform(traces.receivers[row / 3].e_v_per_m, trace.begin(),
                           [row](const auto& e) { return e[row % 3]; });
    const std::vector<Complex> spectrum = sampler(trace);
    for (Eigen::Index k = 0; k < fields.cols(); ++k) fields(row, k) = spectrum[k] / source[k];
  }
  maps.currents = current_elements(antenna, maps.layout.shortest_wave_m);
  for (const CurrentElement& element : maps.currents) {
    if (element.axis == 0 &&
        (maps.axial_currents.empty() || element.offset_m[0] > maps.axial_currents.back().offset_m[0]))
      maps.axial_currents.push_back({.offset_m = {element.offset_m[0], 0, 0}});
  }
  double worst = 0;
  for (Eigen::Index k = 0; k < fields.cols(); ++k) {
    worst = std::max(worst,
                     fit_moments(maps.currents, traces, fields.col(k), frequencies_hz[k], permittivities[k]));
    fit_moments(maps.axial_currents, traces, fields.col(k), frequencies_hz[k], permittivities[k]);
  }
  return worst;
}

}  // namespace endorange
