#include "results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "endorange/study/run_file.hpp"
#include "endorange/study/version.hpp"
#include "progress_display.hpp"

namespace endorange {
namespace {

using Json = nlohmann::ordered_json;

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

double rounded(double number, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(number * scale) / scale;
}

/// To the picometre, which hides the rounding of the change of unit.
double in_mm(double length_m) { return rounded(length_m / millimetre, 9); }
Vec3 in_mm(const Vec3& lengths_m) { return {in_mm(lengths_m[0]), in_mm(lengths_m[1]), in_mm(lengths_m[2])}; }

std::string bytes_text(std::uint64_t bytes) {
  const auto megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 1000 ? fmt::format("{:.0f} MB", std::ceil(megabytes))
                          : fmt::format("{:.1f} GB", megabytes / 1000);
}

std::string check_text(const CheckOutcome& outcome) {
  const FieldPlanSummary& plan = outcome.plan;
  const Vec3 low = in_mm(plan.box.low_m);
  const Vec3 high = in_mm(plan.box.high_m);
  std::string text = fmt::format("body      {}\n", plan.body_name);
  text += fmt::format("sweep     depths: {}, receivers: {}\n", outcome.depths, outcome.receivers);
  text += fmt::format("box       x {:g} to {:g}, y {:g} to {:g}, z {:g} to {:g} mm\n", low[0], high[0],
                      low[1], high[1], low[2], high[2]);
  text += fmt::format(
      "grid      {} = {:.3g} million cells, {:g} mm in tissue\n", fmt::join(plan.grid_shape, " x "),
      static_cast<double>(cell_count(plan.grid_shape)) / 1e6, fmt::join(in_mm(plan.cell_m), " x "));
  text += fmt::format("accuracy  {:.1f} cells per wavelength in {}{}\n", plan.cells_per_wavelength,
                      plan.densest_tissue, plan.coarse_cells ? ": TOO COARSE, but the case allows it" : "");
  text += fmt::format("          Debye poles: {}, worst error of the tissue fit {:.2g} %\n", plan.debye_poles,
                      100 * plan.tissue_fit_error);
  text += fmt::format("steps     about {} for each depth, of {:.3g} ps\n", plan.expected_steps,
                      plan.time_step_s / picosecond);
  text += fmt::format("memory    {}\n", bytes_text(plan.memory_bytes));
  text += fmt::format("time      about {} for the fields, at {:.0f} Mcells/s\n",
                      duration_text(outcome.expected_s), outcome.cell_updates_per_s / 1e6);
  for (const SkippedProtocol& skipped : outcome.skipped) {
    text += fmt::format("skipped   {}: {}\n", skipped.protocol, skipped.reason);
  }
  return text;
}

}  // namespace

Printout printout(const CheckOutcome& outcome) {
  const FieldPlanSummary& plan = outcome.plan;
  Json skipped = Json::array();
  for (const SkippedProtocol& one : outcome.skipped) {
    skipped.push_back({{"protocol", one.protocol}, {"reason", one.reason}});
  }
  return {check_text(outcome),
          json_line({{"body", plan.body_name},
                     {"depths", outcome.depths},
                     {"receivers", outcome.receivers},
                     {"box_mm", {{"low", in_mm(plan.box.low_m)}, {"high", in_mm(plan.box.high_m)}}},
                     {"grid_shape", plan.grid_shape},
                     {"cells", cell_count(plan.grid_shape)},
                     {"cell_mm", in_mm(plan.cell_m)},
                     {"densest_tissue", plan.densest_tissue},
                     {"cells_per_wavelength", plan.cells_per_wavelength},
                     {"coarse_cells", plan.coarse_cells},
                     {"debye_poles", plan.debye_poles},
                     {"tissue_fit_error", plan.tissue_fit_error},
                     {"time_step_s", plan.time_step_s},
                     {"expected_steps", plan.expected_steps},
                     {"memory_bytes", plan.memory_bytes},
                     {"mcells_per_s", rounded(outcome.cell_updates_per_s / 1e6, 1)},
                     {"expected_s", outcome.expected_s},
                     {"skipped", skipped}})};
}

Printout printout(const std::vector<RunOutcome>& runs) {
  std::string text;
  Json list = Json::array();
  for (const RunOutcome& run : runs) {
    text += fmt::format("{:<10} {}\n", run.reused ? "reused" : "simulated", run.file.string());
    list.push_back({{"file", run.file.string()}, {"depth_mm", in_mm(run.depth_m)}, {"reused", run.reused}});
  }
  return {text, json_line({{"runs", list}})};
}

Printout printout(const BenchmarkResult& result) {
  const std::string line = json_line({{"peer", "endorange"},
                                      {"version", program_version()},
                                      {"workload", result.workload},
                                      {"cells", result.cells},
                                      {"steps", result.steps},
                                      {"mcells_per_s", rounded(result.cell_updates_per_s / 1e6, 1)},
                                      {"setup_s", rounded(result.setup_s, 2)},
                                      {"peak_bytes_per_cell", rounded(result.peak_bytes_per_cell, 1)},
                                      {"instruction_set", result.instruction_set}});
  return {line, line};
}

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
