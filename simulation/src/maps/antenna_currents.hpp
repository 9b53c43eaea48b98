#pragma once

// An antenna enters the maps as point dipoles that have its field in uniform tissue.

#include <span>

#include "endorange/simulation/scene.hpp"
#include "endorange/support/field_maps.hpp"

namespace endorange {

/// No dipole of it is farther from its feed.
[[nodiscard]] double antenna_reach_m(const Antenna& antenna);

/// Where the dipoles are, without their moments.
[[nodiscard]] std::vector<CurrentElement> current_elements(const Antenna& antenna, double shortest_wave_m);

/// The antenna in `tissue`, along the axes and with its feed at the origin, and receivers all round it.
[[nodiscard]] Scene antenna_scene(const FieldSettings& settings, const Tissue& tissue);

/// Gives `maps` the currents that best explain the traces of that scene, whose tissue has these
/// permittivities at the maps' frequencies. Returns the worst share of the field that they miss.
double fit_currents(const Antenna& antenna, const Traces& traces, std::span<const Complex> permittivities,
                    FieldMaps& maps);

}  // namespace endorange
