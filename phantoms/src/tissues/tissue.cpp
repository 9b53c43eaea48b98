#include "endorange/phantoms/tissue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

std::complex<double> relative_permittivity(const Tissue& tissue, double frequency_hz) {
  const double omega = 2 * pi * frequency_hz;
  std::complex<double> eps{tissue.eps_inf,
                           -tissue.conductivity_s_per_m / (omega * vacuum_permittivity_f_per_m)};
  for (const ColeColeTerm& term : tissue.terms) {
    const double exponent = 1 - term.alpha;
    eps += term.delta_eps / (1.0 + std::polar(std::pow(omega * term.tau_s, exponent), exponent * pi / 2));
  }
  return {std::max(1.0, eps.real() * tissue.permittivity_scale), eps.imag() * tissue.conductivity_scale};
}

double effective_conductivity_s_per_m(std::complex<double> eps, double frequency_hz) {
  return -2 * pi * frequency_hz * vacuum_permittivity_f_per_m * eps.imag();
}

Tissue find_tissue(std::string_view name, std::span<const Tissue> own, std::string_view place) {
  const Tissue air{.name = "air"};
  std::vector<std::string> known;
  for (const std::span<const Tissue> tissues : {own, std::span(&air, 1), built_in_tissues()}) {
    for (const Tissue& tissue : tissues) {
      if (boost::algorithm::iequals(tissue.name, name)) return tissue;
      known.push_back(tissue.name);
    }
  }
  throw InputError(std::string(place), fmt::format("there is no tissue \"{}\"", name),
                   fmt::format("use \"{}\", the nearest name, or define your own under [tissues.NAME]",
                               nearest_name(name, known)));
}

}  // namespace endorange
