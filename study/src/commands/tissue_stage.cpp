#include "endorange/study/tissue_stage.hpp"

#include <fmt/format.h>

#include "endorange/phantoms/measured_tissue.hpp"
#include "endorange/study/case.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

void check_tissue_request(const TissueRequest& request, Band band) {
  constexpr Band allowed{1e6, 100e9};
  constexpr int max_points = 10'000;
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
  const FieldSettings fields =
      request.case_file.empty() && request.overrides.empty()
          ? FieldSettings{}
          : read_case(request.case_file, request.overrides, {}, any_key).settings.sweep->fields(0);
  const std::filesystem::path file = request.name;
  TissueOutcome outcome;
  outcome.tissue = file.has_extension() || file.has_parent_path()
                       ? fit_measured_tissue(file.stem().string(), read_measured_table(file), request.name)
                       : find_tissue(request.name, fields.own_tissues, "tissue " + request.name);
  const std::optional<TableFit>& table = outcome.tissue.table_fit;
  const Band usual = table && request.case_file.empty()
                         ? Band{std::max(table->low_hz, 1e6), std::min(table->high_hz, 100e9)}
                         : fields.pulse.band();
  const Band band{request.low_hz.value_or(usual.low_hz), request.high_hz.value_or(usual.high_hz)};
  check_tissue_request(request, band);
  const DebyeBasis basis = choose_debye_basis({&outcome.tissue, 1}, band, 0);
  outcome.relaxation_times_s = basis.relaxation_times_s;
  outcome.fit = fit_debye(permittivity_spectrum(outcome.tissue, basis.frequencies_hz, 0), basis);
  for (int point = 0; point < request.points; ++point) {
    const double hz = std::lerp(band.low_hz, band.high_hz, point / (request.points - 1.0));
    const double loss_to_s_per_m = -2 * pi * hz * vacuum_permittivity_f_per_m;
    const auto exact = relative_permittivity(outcome.tissue, hz);
    const auto fitted = relative_permittivity(outcome.fit.medium, basis.relaxation_times_s, hz);
    outcome.points.push_back(
        {hz, exact.real(), exact.imag() * loss_to_s_per_m, fitted.real(), fitted.imag() * loss_to_s_per_m});
  }
  return outcome;
}

}  // namespace endorange
