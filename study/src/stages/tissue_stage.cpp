#include "endorange/study/tissue_stage.hpp"

#include <fmt/core.h>

#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

void check_tissue_request(const TissueRequest& request) {
  constexpr Band allowed{1e6, 100e9};
  constexpr int max_points = 10'000;
  const Band band = request.band;
  std::vector<Fault> faults;
  if (!(allowed.low_hz <= band.low_hz && band.low_hz < band.high_hz && band.high_hz <= allowed.high_hz)) {
    faults.push_back(
        {fmt::format("--from-ghz {:g} --to-ghz {:g}", band.low_hz / gigahertz, band.high_hz / gigahertz),
         "this is not a band that tissues can be fitted over",
         fmt::format("give a lower and a higher frequency from {:g} to {:g} GHz", allowed.low_hz / gigahertz,
                     allowed.high_hz / gigahertz)});
  }
  if (request.points < 2 || request.points > max_points) {
    faults.push_back({fmt::format("--points {}", request.points), "this is out of range",
                      fmt::format("give from 2 to {}", max_points)});
  }
  throw_if_any(std::move(faults));
}

}  // namespace

TissueOutcome run_tissue_stage(const TissueRequest& request) {
  check_tissue_request(request);
  TissueOutcome outcome;
  outcome.tissue = find_tissue(request.name, {}, "tissue " + request.name);
  const DebyeBasis basis = choose_debye_basis({&outcome.tissue, 1}, request.band, 0);
  outcome.relaxation_times_s = basis.relaxation_times_s;
  outcome.fit = fit_debye(permittivity_spectrum(outcome.tissue, basis.frequencies_hz, 0), basis);
  for (int point = 0; point < request.points; ++point) {
    const double hz = std::lerp(request.band.low_hz, request.band.high_hz, point / (request.points - 1.0));
    const double loss_to_s_per_m = -2 * pi * hz * vacuum_permittivity_f_per_m;
    const auto exact = relative_permittivity(outcome.tissue, hz);
    const auto fitted = relative_permittivity(outcome.fit.medium, basis.relaxation_times_s, hz);
    outcome.points.push_back(
        {hz, exact.real(), exact.imag() * loss_to_s_per_m, fitted.real(), fitted.imag() * loss_to_s_per_m});
  }
  return outcome;
}

}  // namespace endorange
