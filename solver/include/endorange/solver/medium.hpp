#pragma once

#include <array>
#include <complex>
#include <span>

#include "endorange/support/constants.hpp"

namespace endorange {

inline constexpr int max_debye_poles = 4;

/// A Debye medium. The relaxation times belong to the model, which shares them among all its media.
struct Medium {
  double eps_inf = 1;
  double conductivity_s_per_m = 0;
  std::array<double, max_debye_poles> delta_eps{};

  auto operator<=>(const Medium&) const = default;
};

/// Time goes as exp(+jωt), so loss makes the imaginary part negative.
[[nodiscard]] inline std::complex<double> relative_permittivity(const Medium& medium,
                                                                std::span<const double> relaxation_times_s,
                                                                double frequency_hz) {
  const std::complex<double> j_omega{0, 2 * pi * frequency_hz};
  auto eps = medium.eps_inf + medium.conductivity_s_per_m / (j_omega * vacuum_permittivity_f_per_m);
  for (std::size_t pole = 0; pole < relaxation_times_s.size(); ++pole) {
    eps += medium.delta_eps[pole] / (1.0 + j_omega * relaxation_times_s[pole]);
  }
  return eps;
}

}  // namespace endorange
