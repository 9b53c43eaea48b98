#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "endorange/study/field_settings.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

/// Complex: its real part slows the wave and its imaginary part, which is negative, damps it.
[[nodiscard]] std::complex<double> refractive_index(const Tissue& tissue, double frequency_hz);

/// The cells in tissue, and how well they resolve the pulse.
struct Resolution {
  Vec3 cell_m{};
  std::string densest_tissue;
  double cells_per_wavelength = 0;
  bool coarse = false;
};

/// Takes the case's cells, or chooses them. Adds to `faults` if they cannot carry the pulse or the antenna.
[[nodiscard]] Resolution choose_resolution(const FieldSettings& settings, std::span<const Tissue> tissues,
                                           std::vector<Fault>& faults);

}  // namespace endorange
