#pragma once

#include <complex>
#include <span>
#include <vector>

#include "endorange/phantoms/tissue.hpp"
#include "endorange/solver/medium.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

/// Relative permittivity at each of a DebyeBasis's frequencies.
using PermittivitySpectrum = std::vector<std::complex<double>>;

/// The relaxation times that all media of a model share, and the frequencies at which they are fitted.
struct DebyeBasis {
  std::vector<double> relaxation_times_s;
  std::vector<double> frequencies_hz;
};

struct DebyeFit {
  Medium medium;
  double worst_relative_error = 0;
};

/// The tissue's permittivity or, for `cell_m` > 0, the one with which a wave along a grid axis of that
/// spacing has the tissue's true wavenumber.
[[nodiscard]] PermittivitySpectrum permittivity_spectrum(const Tissue& tissue,
                                                         std::span<const double> frequencies_hz,
                                                         double cell_m);

/// Non-negative least squares on (ε∞ - 1, σ, Δε), which keeps the medium passive and the solver stable.
[[nodiscard]] DebyeFit fit_debye(const PermittivitySpectrum& target, const DebyeBasis& basis);

/// The fewest poles, and their relaxation times, that fit all of `tissues` over `band`.
/// `cell_m` is as for permittivity_spectrum.
[[nodiscard]] DebyeBasis choose_debye_basis(std::span<const Tissue> tissues, Band band, double cell_m);

}  // namespace endorange
