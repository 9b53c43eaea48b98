// Checks a GPU against the reference engine, and times it against its own copy bandwidth and the CPU.
// Usage: gpu_check [DEVICE [compare]]

#include <fmt/format.h>
#include <omp.h>

#include "differences.hpp"
#include "endorange/solver/devices.hpp"
#include "endorange/solver/workloads.hpp"
#include "endorange/support/errors.hpp"
#include "random_model.hpp"

namespace {

using namespace endorange;
using testing::Differences;

constexpr int exit_skipped = 77;

/// The state of a plane does not tell E from H, and the sums of this monitor do.
Model with_all_fields_monitored(Model model) {
  model.monitors.push_back(
      {{{0, 0, 0}, model.grid.shape()}, true, {[](double time_s) { return std::cos(3e10 * time_s); }}});
  model.steps_per_monitor_sample = 7;
  return model;
}

/// Rows of whole warps and just under and over, mirrors, monitors, and two sources on the same edges.
Model awkward_model(std::uint64_t seed) {
  constexpr std::array row_lengths{11, 31, 32, 33, 64, 97, 75};
  Model model = testing::monitored_model(seed, row_lengths[seed % row_lengths.size()]);
  if (seed % 3 > 0)
    model.grid.axes[seed / 3 % 3].mirror = seed % 3 == 1 ? Mirror::electric : Mirror::magnetic;
  model.dipoles.push_back(model.dipoles.front());
  model.dipoles.back().direction = {0.1, 0.7, -0.3};
  return with_all_fields_monitored(model);
}

/// Half way, the GPU's state goes to the CPU and from there to another tile, as through checkpoints.
Differences differences_on_awkward_model(std::uint64_t seed, const std::string& device) {
  const Model model = awkward_model(seed);
  Simulation reference(model, {.reference = true}), first(model, {.device = device}), carrier(model);
  Simulation second(model, {.device = device, .gpu_tile = GpuTile{64, 3, 1 + static_cast<int>(seed % 5)}});
  reference.advance(110);
  first.advance(51);
  testing::hand_over(first, carrier);
  testing::hand_over(carrier, second);
  second.advance(59);
  return {second, reference, model.monitors};
}

/// H is hundreds of times smaller than E, so one peak for both would hide this.
bool notices_error_in_h(double limit) {
  const Model model = awkward_model(0);
  Simulation right(model), wrong(model);
  right.advance(110);
  testing::hand_over(right, wrong);
  const FieldMonitor& monitor = model.monitors.back();
  const int k = right.shape()[2] / 2;
  std::vector<float> state = testing::plane_state(wrong, k);
  const std::span<float> sums = std::span(state).last(monitor.plane_floats());
  for (int j = 0; j < right.shape()[1]; ++j) {
    for (float& sum : sums.subspan(monitor.row_at(j, 3, 0), std::size_t{3} * right.shape()[0])) {
      sum *= static_cast<float>(1 + 2 * limit);
    }
  }
  wrong.set_plane_state(k, state);
  return Differences(wrong, right, model.monitors).worst().second > limit;
}

bool notices_divergence(const std::string& device) {
  Model model = awkward_model(0);
  model.time_step_s *= 3;
  try {
    Simulation(model, {.device = device}).advance(200);
  } catch (const std::runtime_error& error) {
    return std::string_view(error.what()).starts_with("the fields diverged");
  }
  return false;
}

bool compare(const std::vector<std::string>& devices) {
  // A GPU is meant to give the same bits too, but it may flush denormals at another point of an operation.
  const bool is_real = devices.front().starts_with("cuda");
  constexpr double real_limit = 1e-4;
  const double limit = is_real ? real_limit : 0;
  bool passed = true;
  const auto report = [&](const std::string& what, const std::pair<std::string, double>& worst) {
    const auto& [quantity, difference] = worst;
    fmt::print("{:<44} {:.2g} {}{}\n", what, difference, quantity, difference <= limit ? "" : "  FAILED");
    passed = passed && difference <= limit;
  };
  for (std::uint64_t seed = 0; seed < 14; ++seed) {
    const std::string& device = devices[seed % devices.size()];
    report(fmt::format("random model {} on {}", seed, device),
           differences_on_awkward_model(seed, device).worst());
  }
  report("divergence is noticed", {"", notices_divergence(devices.front()) ? 0 : 1});
  report("an error in H alone is noticed", {"", notices_error_in_h(real_limit) ? 0 : 1});
  if (is_real) {
    Workload workload = find_workload("tissue");
    workload.size = 130;
    const Model model = with_all_fields_monitored(workload_model(workload));
    Simulation gpu(model, {.device = devices.front()}), cpu(model);
    gpu.advance(2500);
    cpu.advance(2500);
    report("tissue at 130, a whole pulse", Differences(gpu, cpu, model.monitors).worst());
  }
  return passed;
}

double cell_updates_per_s(const Workload& workload, const EngineOptions& options) {
  constexpr int steps = 192;
  Simulation simulation(workload_model(workload), options);
  simulation.advance(8);
  const double start_s = omp_get_wtime();
  simulation.advance(steps);
  return std::pow(workload.size, 3) * steps / (omp_get_wtime() - start_s);
}

/// If each number of the state is read and written once, and each tissue cell's kind is read.
double least_bytes_per_update(const Workload& workload) {
  const ModelSize size = workload_size(workload);
  const double in_pml = 3 * 2.0 * size.pml_cells / workload.size;
  const double in_tissue = workload.has_tissue ? size.material_fraction : 0;
  return sizeof(float) * (2 * (6 + 4 * in_pml + 3 * size.debye_poles * in_tissue) + in_tissue);
}

void time_device(const std::string& device) {
  const double copy_bytes_per_s = gpu_copy_bytes_per_s(device);
  fmt::print("\n{}: copies {:.0f} GB/s, reads and writes counted\n", gpu_facts(device).model,
             copy_bytes_per_s / 1e9);
  const auto time = [&](const char* name, int size, const std::string& label, const EngineOptions& options) {
    Workload workload = find_workload(name);
    workload.size = size;
    const double rate = cell_updates_per_s(workload, options);
    fmt::print("{:<7} {:>4} {:<24} {:>8.0f} Mcells/s", name, size, label, rate / 1e6);
    if (options.device != "cpu") {
      fmt::print("  {:.0f} % of the copy", 100 * rate * least_bytes_per_update(workload) / copy_bytes_per_s);
    }
    fmt::print("\n");
  };
  for (const int size : {96, 170, 256, 512}) time("tissue", size, "default tile", {.device = device});
  time("vacuum", 512, "default tile", {.device = device});
  for (const GpuTile tile :
       {GpuTile{32, 8, 8}, GpuTile{32, 4, 32}, GpuTile{64, 4, 16}, GpuTile{64, 4, 64}, GpuTile{128, 2, 32}}) {
    time("tissue", 512, fmt::format("tile {} x {} x {}", tile.columns, tile.rows, tile.planes),
         {.device = device, .gpu_tile = tile});
  }
  for (const int size : {256, 512}) {
    time("tissue", size, fmt::format("CPU, {} x {}", omp_get_max_threads(), instruction_sets().front()), {});
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> devices;
  try {
    devices = list_devices(argc > 1 ? argv[1] : "cuda");
    if (!compare(devices)) return 1;
    if (argc <= 2) time_device(devices.front());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return devices.empty() ? exit_skipped : 1;
  }
  return 0;
}
