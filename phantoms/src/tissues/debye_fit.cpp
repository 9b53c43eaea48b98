#include "endorange/phantoms/debye_fit.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tissues/nonnegative_least_squares.hpp"

namespace endorange {
namespace {

/// ε = ((2c / ωΔ) sin(kΔ / 2))², written as a factor on the true permittivity.
std::complex<double> corrected_for_grid(std::complex<double> eps, double frequency_hz, double cell_m) {
  std::complex<double> half_phase = std::sqrt(eps) * (pi * frequency_hz * cell_m / speed_of_light_m_per_s);
  // On coarser grids the sine folds over, and would ask for a medium with gain.
  constexpr double four_cells_per_wavelength = pi / 4;
  half_phase *= std::min(1.0, four_cells_per_wavelength / std::abs(half_phase));
  const std::complex<double> factor = std::sin(half_phase) / half_phase;
  const std::complex<double> corrected = eps * factor * factor;
  return {std::max(corrected.real(), 1.0), corrected.imag()};
}

/// What one unit of each unknown adds to the relative permittivity.
struct UnitResponses {
  FitVector real{1, 0};
  FitVector imag{};

  UnitResponses(std::span<const double> relaxation_times_s, double frequency_hz) {
    const double omega = 2 * pi * frequency_hz;
    imag[1] = -1 / (omega * vacuum_permittivity_f_per_m);
    for (std::size_t pole = 0; pole < relaxation_times_s.size(); ++pole) {
      const double omega_tau = omega * relaxation_times_s[pole];
      real[2 + pole] = 1 / (1 + omega_tau * omega_tau);
      imag[2 + pole] = -omega_tau * real[2 + pole];
    }
  }
};

NormalEquations relative_error_equations(const PermittivitySpectrum& target, const DebyeBasis& basis) {
  NormalEquations equations{.unknowns = 2 + static_cast<int>(basis.relaxation_times_s.size())};
  for (std::size_t f = 0; f < target.size(); ++f) {
    const UnitResponses unit(basis.relaxation_times_s, basis.frequencies_hz[f]);
    const double weight = 1 / std::norm(target[f]);
    for (int n = 0; n < equations.unknowns; ++n) {
      const double real = weight * unit.real[n];
      const double imag = weight * unit.imag[n];
      equations.projection[n] += real * (target[f].real() - 1) + imag * target[f].imag();
      for (int m = 0; m < max_fit_unknowns; ++m) {
        equations.gram[n][m] += real * unit.real[m] + imag * unit.imag[m];
      }
    }
  }
  return equations;
}

double worst_fit_error(const FitVector& fit, const PermittivitySpectrum& target, const DebyeBasis& basis) {
  double worst_squared = 0;
  for (std::size_t f = 0; f < target.size(); ++f) {
    const UnitResponses unit(basis.relaxation_times_s, basis.frequencies_hz[f]);
    std::complex<double> error = 1.0 - target[f];
    for (int n = 0; n < max_fit_unknowns; ++n) error += fit[n] * std::complex{unit.real[n], unit.imag[n]};
    worst_squared = std::max(worst_squared, std::norm(error) / std::norm(target[f]));
  }
  return std::sqrt(worst_squared);
}

}  // namespace

PermittivitySpectrum permittivity_spectrum(const Tissue& tissue, std::span<const double> frequencies_hz,
                                           double cell_m) {
  PermittivitySpectrum spectrum;
  spectrum.reserve(frequencies_hz.size());
  for (const double frequency_hz : frequencies_hz) {
    const std::complex<double> eps = relative_permittivity(tissue, frequency_hz);
    spectrum.push_back(cell_m > 0 ? corrected_for_grid(eps, frequency_hz, cell_m) : eps);
  }
  return spectrum;
}

DebyeFit fit_debye(const PermittivitySpectrum& target, const DebyeBasis& basis) {
  if (target.empty() || target.size() != basis.frequencies_hz.size() ||
      basis.relaxation_times_s.size() > max_debye_poles) {
    throw std::invalid_argument("a Debye fit needs a value for each frequency, and at most four poles");
  }
  const FitVector fit = solve_nonnegative(relative_error_equations(target, basis));
  Medium medium{.eps_inf = 1 + fit[0], .conductivity_s_per_m = fit[1]};
  std::copy(fit.begin() + 2, fit.end(), medium.delta_eps.begin());
  return {medium, worst_fit_error(fit, target, basis)};
}

}  // namespace endorange
