#include "endorange/solver/workloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "endorange/support/errors.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {
namespace {

constexpr double workload_cell_m = 0.5 * millimetre;
constexpr int workload_pml_cells = 8;
constexpr std::array workload_relaxation_times_s{10 * picosecond, 80 * picosecond};

struct WorkloadLayer {
  Medium medium;
  int top_of_256;
};

/// Muscle, fat and skin: plausible for timing, not reference data.
constexpr std::array workload_layers{WorkloadLayer{{14.93, 0.811, {37.71, 2.39}}, 96},
                                     WorkloadLayer{{3.07, 0.033, {2.09, 0.44}}, 120},
                                     WorkloadLayer{{11.52, 0.830, {26.52, 1.35}}, 124}};

Medium workload_medium(const Workload& workload, int k) {
  const auto* const layer = std::ranges::find_if(workload_layers, [&](const WorkloadLayer& candidate) {
    return k < (candidate.top_of_256 * workload.size + 128) / 256;
  });
  if (!workload.has_tissue || layer == workload_layers.end()) return {};
  if (workload.dispersive) return layer->medium;
  const double frequency_hz = Pulse{}.center_hz;
  const auto eps = relative_permittivity(layer->medium, workload_relaxation_times_s, frequency_hz);
  return {eps.real(), -eps.imag() * 2 * pi * frequency_hz * vacuum_permittivity_f_per_m};
}

}  // namespace

Workload find_workload(const std::string& name) {
  const std::array workloads{Workload{"vacuum", 256, false, false}, Workload{"tissue", 256, true, true},
                             Workload{"tissue-flat", 256, true, false}, Workload{"small", 96, true, true}};
  std::vector<std::string> names;
  for (const Workload& workload : workloads) {
    if (workload.name == name) return workload;
    names.push_back(workload.name);
  }
  throw InputError("--workload " + name, "there is no such workload",
                   fmt::format("use {}", fmt::join(names, ", ")));
}

Model workload_model(const Workload& workload) {
  const int size = workload.size;
  const Pulse pulse;
  Model model;
  model.grid.axes.fill(GridAxis::uniform(0, workload_cell_m, size));
  model.pml = {workload_pml_cells, pulse.band().low_hz};
  model.time_step_s = model.grid.stable_time_step_s();
  if (workload.dispersive) {
    model.relaxation_times_s.assign(workload_relaxation_times_s.begin(), workload_relaxation_times_s.end());
  }
  model.sample_plane = [workload](int k) {
    PlaneMedia media{{workload_medium(workload, k)}, {}};
    media.edges.fill(std::vector<std::uint32_t>(std::size_t{1} * workload.size * workload.size));
    return media;
  };
  const GridAxis& axis = model.grid.axes[0];
  const auto x_edge_m = [&](int k) {
    return Vec3{axis.centre_m(size / 2), axis.nodes_m[size / 2], axis.nodes_m[k]};
  };
  model.dipoles.push_back({.position_m = x_edge_m(size * 5 / 16), .moment_a_m = [pulse](double time_s) {
                             return pulse.value(time_s - pulse.delay_s());
                           }});
  model.probes.push_back({x_edge_m(size * 5 / 8)});
  return model;
}

ModelSize workload_size(const Workload& workload) {
  const double side = workload.size;
  return {.cells = {side, side, side},
          .pml_cells = workload_pml_cells,
          .debye_poles = workload.dispersive ? 2 : 0,
          .material_fraction = workload_layers.back().top_of_256 / 256.0};
}

}  // namespace endorange
