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
/// spacing has the tissue's true wavenumber. The correction stops growing at four cells per wavelength, and
/// never takes the real part below 1, so air is exactly 1 either way.
[[nodiscard]] PermittivitySpectrum permittivity_spectrum(const Tissue& tissue,
                                                         std::span<const double> frequencies_hz,
                                                         double cell_m);

/// Non-negative least squares on (ε∞ - 1, σ, Δε), which keeps the medium passive and the solver stable.
/// It minimises the relative error, allocates nothing and may be called from many threads.
[[nodiscard]] DebyeFit fit_debye(const PermittivitySpectrum& target, const DebyeBasis& basis);

/// The fewest poles, and their relaxation times, that fit all of `tissues` over `band`: each to 0.1 %, or
/// within twice what the most poles would reach. The band must lie above 0 Hz.
/// `cell_m` is as for permittivity_spectrum.
[[nodiscard]] DebyeBasis choose_debye_basis(std::span<const Tissue> tissues, Band band, double cell_m);

}  // namespace endorange
