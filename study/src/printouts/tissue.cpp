#include <fmt/format.h>
#include <fmt/ranges.h>

#include "endorange/phantoms/measured_tissue.hpp"
#include "endorange/report/json_lines.hpp"
#include "endorange/study/printouts.hpp"
#include "endorange/study/tissue_stage.hpp"

namespace endorange {

Printout printout(const TissueOutcome& outcome) {
  std::string text = fmt::format("{}\n{:>10}{:>14}{:>10}{:>20}{:>10}\n", outcome.tissue.name, "GHz",
                                 "permittivity", "fit", "conductivity, S/m", "fit");
  Json points = Json::array();
  for (const TissuePoint& point : outcome.points) {
    text += fmt::format("{:>10.4g}{:>14.3f}{:>10.3f}{:>20.4f}{:>10.4f}\n", point.frequency_hz / gigahertz,
                        point.permittivity, point.fit_permittivity, point.conductivity_s_per_m,
                        point.fit_conductivity_s_per_m);
    points.push_back({{"frequency_hz", point.frequency_hz},
                      {"permittivity", point.permittivity},
                      {"conductivity_s_per_m", point.conductivity_s_per_m},
                      {"fit_permittivity", point.fit_permittivity},
                      {"fit_conductivity_s_per_m", point.fit_conductivity_s_per_m}});
  }
  Json table_fit;
  if (const std::optional<TableFit>& fit = outcome.tissue.table_fit) {
    text += fmt::format("The values are those of a curve through the table: {}\n", table_fit_text(*fit));
    table_fit = {{"low_hz", fit->low_hz},
                 {"high_hz", fit->high_hz},
                 {"rms_relative_error", fit->rms_error},
                 {"worst_relative_error", fit->worst_error}};
  }
  const Medium& medium = outcome.fit.medium;
  text += fmt::format("Debye fit, worst error {:.2g} %: eps_inf = {:.4g}, conductivity = {:.4g} S/m\n",
                      100 * outcome.fit.worst_relative_error, medium.eps_inf, medium.conductivity_s_per_m);
  Json poles = Json::array();
  for (std::size_t pole = 0; pole < outcome.relaxation_times_s.size(); ++pole) {
    const double tau_s = outcome.relaxation_times_s[pole];
    text += fmt::format("  pole: delta_eps = {:.4g}, tau = {:.4g} ps\n", medium.delta_eps[pole],
                        tau_s / picosecond);
    poles.push_back({{"delta_eps", medium.delta_eps[pole]}, {"tau_s", tau_s}});
  }
  return {text, json_line({{"tissue", outcome.tissue.name},
                           {"points", points},
                           {"table_fit", table_fit},
                           {"debye_fit",
                            {{"eps_inf", medium.eps_inf},
                             {"conductivity_s_per_m", medium.conductivity_s_per_m},
                             {"poles", poles},
                             {"worst_relative_error", outcome.fit.worst_relative_error}}}})};
}

Printout printout(std::span<const Tissue> tissues) {
  std::vector<std::string> names;
  for (const Tissue& tissue : tissues) names.push_back(tissue.name);
  return {fmt::format("{}\n", fmt::join(names, "\n")), json_line({{"tissues", names}})};
}

}  // namespace endorange
