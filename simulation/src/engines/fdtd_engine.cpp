#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/flat_layers.hpp"
#include "endorange/phantoms/media_sampler.hpp"
#include "endorange/simulation/extent.hpp"
#include "endorange/simulation/machine_memory.hpp"
#include "endorange/simulation/pulse_shaping.hpp"
#include "endorange/solver/stop_rule.hpp"
#include "endorange/support/stopwatch.hpp"
#include "engines/field_engine.hpp"
#include "engines/fingerprint.hpp"
#include "mesh/custom_antennas.hpp"
#include "mesh/expected_error.hpp"
#include "mesh/grid_layout.hpp"
#include "mesh/resolution.hpp"
#include "monitors/monitor_reader.hpp"
#include "stepping/stepping.hpp"

namespace endorange {
namespace {

/// At the top of the band. |E × H| has twice the frequency, and harmonics from the magnitude.
constexpr double samples_per_period = 24;
/// Enough for a resonance with a Q of 180 to fall by 60 dB.
constexpr double most_ringing_periods = 400;
constexpr double most_cells_along_axis = 100'000;

void check_implant_is_inside(const FieldSettings& settings, const Body& body, std::vector<Fault>& faults) {
  for (const double depth_m : settings.depths_m) {
    const auto exposed_m = ImplantedBody(body, settings.antenna, depth_m).exposed_point_m();
    if (!exposed_m) continue;
    faults.push_back(
        {"implant.depth_mm",
         fmt::format("at {:g} mm the implant is outside the body: ({:g}, {:g}, {:g}) mm is in the air",
                     depth_m / millimetre, (*exposed_m)[0] / millimetre, (*exposed_m)[1] / millimetre,
                     (*exposed_m)[2] / millimetre),
         "use depths at which the whole antenna is under the skin"});
    return;
  }
}

/// Up through the tissue above the implant, then through the air to the farthest receiver.
double travel_time_s(const Body& body, double depth_m, const std::vector<Probe>& probes, const Pulse& pulse) {
  double path_m = 0, top_m = 0;
  for (const Slab& slab : body.column(0, 0)) {
    const double bottom_m = std::clamp(slab.bottom_m, -depth_m, 0.0);
    path_m += (top_m - bottom_m) * refractive_index(body.tissues()[slab.tissue], pulse.center_hz).real();
    top_m = bottom_m;
  }
  double farthest_m = 0;
  for (const Probe& probe : probes) {
    farthest_m =
        std::max(farthest_m, std::hypot(probe.position_m[0], probe.position_m[1], probe.position_m[2]));
  }
  return (path_m + farthest_m) / speed_of_light_m_per_s;
}

struct FdtdEngine final : FieldEngine {
  FdtdEngine(const FieldSettings& given, std::size_t sending_port)
      : settings(given),
        sender(sending_port),
        pulse(simulated_pulse(given.pulse)),
        body(make_body(given.body, given.own_tissues, body_region(given))) {
    // A block of voxels that is flat gets the grid, and so the traces, of the same layers.
    if (!is_flat(given.body)) {
      if (auto layers = as_flat_layers(*body, body_region(given))) settings.body = std::move(*layers);
    }
    std::vector<Fault> faults;
    resolution = choose_resolution(settings, body->tissues(), faults);
    check_implant_is_inside(settings, *body, faults);
    probes = place_receivers(settings.receivers, *body, faults);
    extent = choose_extent(settings, *body, probes);
    check_receiving_antenna(extent, *body, faults);
    basis = choose_debye_basis(body->tissues(), settings.pulse.band(), corrected_cell_m());
    const GridPlan plan = plan_grid(settings, extent, resolution, faults);
    // An absurd grid is refused before even its planes are laid out.
    std::array<double, 3> shape{};
    std::ranges::transform(plan, shape.begin(), rough_cell_count);
    if (faults.empty() && std::ranges::max(shape) < most_cells_along_axis) {
      grid = lay_out_grid(plan, settings, *body);
      std::ranges::copy(grid.shape(), shape.begin());
    }
    const double memory_bytes = checked_memory_bytes(shape, faults);
    throw_if_any(faults);

    extent.box = with_images(extent.box, grid);
    digest = sweep_digest(settings, *body, extent.box, grid);
    if (sender != 0) digest.add(sender);
    summarise(memory_bytes);
    plan_monitors();
  }

  [[nodiscard]] MonitorPlan monitors_at(double depth_m) const {
    return {settings, *body, grid, extent, depth_m};
  }

  void plan_monitors() {
    const MonitorPlan monitors = monitors_at(settings.depths_m.front());
    plan_summary.memory_bytes = monitors.checked_memory_bytes(plan_summary.memory_bytes);
    constexpr double bytes_per_receiver_sample = 7 * sizeof(float);
    plan_summary.disk_bytes = monitors.costs().disk_bytes +
                              bytes_per_receiver_sample * static_cast<double>(probes.size()) * most_samples();
  }

  [[nodiscard]] double most_samples() const {
    return (expected_duration_s(std::ranges::max(settings.depths_m)) + 2 * settings.pulse.delay_s()) /
           sample_interval_s();
  }

  [[nodiscard]] double corrected_cell_m() const {
    return settings.solver.grid_corrected_tissues ? resolution.core_m[2] : 0;
  }

  [[nodiscard]] double sample_interval_s() const {
    return 1 / (samples_per_period * settings.pulse.band().high_hz);
  }

  [[nodiscard]] double arrival_s(double depth_m) const {
    return pulse.delay_s() + travel_time_s(*body, depth_m, probes, settings.pulse);
  }

  /// The pulse's own tail, and an allowance for echoes between layers.
  [[nodiscard]] double expected_duration_s(double depth_m) const {
    const double echoes_s = 1.0 * nanosecond * settings.solver.decay_db / 70;
    return arrival_s(depth_m) + pulse.delay_s() + echoes_s;
  }

  /// Such antennas may ring for long, and in fields that no receiver sees.
  [[nodiscard]] bool has_custom_antenna() const {
    return settings.antenna.kind == AntennaKind::custom || extent.receiving;
  }

  [[nodiscard]] StopRule stop_rule(double depth_m) const {
    const double ringing_s = has_custom_antenna() ? most_ringing_periods / pulse.center_hz : 0;
    return {.decay_db = settings.solver.decay_db,
            .window_s = 1 / pulse.band().low_hz,
            .earliest_s = arrival_s(depth_m) + 3 * pulse.sigma_s(),
            .latest_s = ringing_s + 4 * (expected_duration_s(depth_m) +
                                         2 * (settings.pulse.delay_s() - pulse.delay_s()))};
  }

  [[nodiscard]] double checked_memory_bytes(const std::array<double, 3>& cells,
                                            std::vector<Fault>& faults) const {
    constexpr double bytes_per_footprint_cell = 2000;  // Its columns, and the planes being sampled.
    const double air_planes =
        (extent.box.high_m[2] - extent.highest_tissue_m) / resolution.air_m + study_pml_cells;
    const ModelSize size{.cells = cells,
                         .pml_cells = study_pml_cells,
                         .debye_poles = static_cast<int>(basis.relaxation_times_s.size()),
                         .material_fraction = 1 - air_planes / cells[2],
                         .probes = static_cast<double>(probes.size()),
                         .samples = most_samples()};
    const double bytes = simulation_memory_bytes(size) + bytes_per_footprint_cell * cells[0] * cells[1];
    check_memory(bytes, size, "solver.cell_mm",
                 "use larger cells, or fewer and nearer receivers, or a larger machine", faults);
    if (faults.empty() && std::ranges::max(cells) >= most_cells_along_axis) {
      faults.push_back({"solver.cell_mm",
                        fmt::format("the grid would be about {:.0f} cells long, and the limit is {:.0f}",
                                    std::ranges::max(cells), most_cells_along_axis),
                        "use larger cells, or nearer receivers"});
    }
    return bytes;
  }

  void summarise(double memory_bytes) {
    double fit_error = 0, total_s = 0;
    for (const Tissue& tissue : body->tissues()) {
      const auto spectrum = permittivity_spectrum(tissue, basis.frequencies_hz, corrected_cell_m());
      fit_error = std::max(fit_error, fit_debye(spectrum, basis).worst_relative_error);
    }
    for (const double depth_m : settings.depths_m) total_s += expected_duration_s(depth_m);
    const double deepest_m = std::ranges::max(settings.depths_m);
    const double step_s = grid.stable_time_step_s();
    plan_summary = {
        .body_name = body->name(),
        .grid_shape = grid.shape(),
        .box = extent.box,
        .cell_m = resolution.feed_m,
        .largest_cell_m = {resolution.outer_m[0], resolution.outer_m[1],
                           std::max(resolution.air_m, resolution.outer_m[2])},
        .mirrored = {grid.axes[0].mirror != Mirror::none, grid.axes[1].mirror != Mirror::none},
        .expected_error = expected_error(settings, resolution),
        .densest_tissue = resolution.densest_tissue,
        .cells_per_wavelength = resolution.cells_per_wavelength,
        .coarse_cells = resolution.coarse,
        .debye_poles = static_cast<int>(basis.relaxation_times_s.size()),
        .tissue_fit_error = fit_error,
        .speed_in_body_m_per_s = deepest_m / travel_time_s(*body, deepest_m, {}, settings.pulse),
        .time_step_s = step_s,
        .expected_steps = std::llround(total_s / static_cast<double>(settings.depths_m.size()) / step_s),
        .memory_bytes = static_cast<std::uint64_t>(memory_bytes)};
  }

  [[nodiscard]] Model model_of(const ImplantedBody& implanted, const MediaSampler& sampler) const {
    Model model;
    model.grid = grid;
    model.pml = {study_pml_cells, settings.pulse.band().low_hz};
    model.time_step_s = plan_summary.time_step_s;
    model.steps_per_sample = std::max(1, static_cast<int>(sample_interval_s() / model.time_step_s));
    model.relaxation_times_s = basis.relaxation_times_s;
    model.sample_plane = [&sampler](int k) { return sampler.plane(k); };
    model.probes = probes;
    implanted.add_source(pulse, settings.solver.grid_corrected_tissues, model, sender);
    if (has_custom_antenna()) model.probes.push_back({model.ports.front().positive_m});  // For the stop rule.
    return model;
  }

  [[nodiscard]] const FieldPlanSummary& summary() const override { return plan_summary; }
  [[nodiscard]] std::string fingerprint(double depth_m) const override {
    Digest of_run = Digest(digest).add(depth_m);
    monitors_at(depth_m).add_to(of_run, *body);
    return of_run.hex();
  }
  [[nodiscard]] Run simulate(double depth_m, const RunControl& control) const override;

  FieldSettings settings;
  std::size_t sender;
  Pulse pulse;  ///< The one that is simulated.
  std::unique_ptr<Body> body;
  Resolution resolution;
  std::vector<Probe> probes;
  Extent extent;
  DebyeBasis basis;
  Grid grid;
  Digest digest;
  FieldPlanSummary plan_summary;
};

Run FdtdEngine::simulate(double depth_m, const RunControl& control) const {
  const Stopwatch sampling;
  const ImplantedBody implanted(*body, settings.antenna, depth_m, extent.receiving);
  const MediaSampler sampler(implanted, grid, extent.box, basis, settings.solver.grid_corrected_tissues);
  const double sampling_s = sampling.elapsed_s();
  const MonitorPlan monitors = monitors_at(depth_m);
  MonitorReader reader(monitors, implanted, control);
  SteppingJob job{.model = model_of(implanted, sampler),
                  .stop_rule = stop_rule(depth_m),
                  .expected_steps = std::llround(expected_duration_s(depth_m) / plan_summary.time_step_s),
                  .fingerprint = fingerprint(depth_m),
                  .when_finished = std::bind_front(&MonitorReader::read, &reader)};
  monitors.add_to(job.model, job.stop_rule);
  SteppedModel stepped = step_model(job, control);
  stepped.traces.receivers.resize(probes.size());
  shape_traces(settings.pulse, stepped.traces);

  std::vector<double> heights_m;
  for (std::size_t receiver = 0; receiver < probes.size(); ++receiver) {
    heights_m.push_back(settings.receivers.heights_m[receiver % settings.receivers.heights_m.size()]);
  }
  return {.fingerprint = fingerprint(depth_m),
          .body_name = body->name(),
          .body_digest = body->digest(),
          .depth_m = depth_m,
          .implant_position_m = {0, 0, -depth_m},
          .implant_direction = antenna_direction(settings.antenna),
          .grid_shape = grid.shape(),
          .cell_m = resolution.feed_m,
          .coarse_cells = resolution.coarse,
          .steps = stepped.steps,
          .stepping_s = stepped.stepping_s,
          .setup_s = sampling_s + stepped.setup_s,
          .sent_energy_j = sent_energy_j(settings.pulse),
          .traces = std::move(stepped.traces),
          .receiver_heights_m = heights_m,
          .slice = implanted.slice(extent.box),
          .monitored = reader.finish()};
}

}  // namespace

std::unique_ptr<FieldEngine> make_fdtd_engine(const FieldSettings& settings, std::size_t sender) {
  return std::make_unique<FdtdEngine>(settings, sender);
}

}  // namespace endorange
