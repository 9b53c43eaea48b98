#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/link_path.hpp"
#include "endorange/phantoms/media_sampler.hpp"
#include "endorange/phantoms/point_dipole.hpp"
#include "endorange/simulation/machine_memory.hpp"
#include "endorange/simulation/pulse_shaping.hpp"
#include "endorange/solver/stop_rule.hpp"
#include "endorange/support/stopwatch.hpp"
#include "engines/field_engine.hpp"
#include "engines/fingerprint.hpp"
#include "engines/illumination.hpp"
#include "mesh/expected_error.hpp"
#include "mesh/extent.hpp"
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

double path_time_s(const Scene& scene, const Vec3& from_m, const Vec3& to_m) {
  const std::vector<double> lengths_m = path_lengths_m(*scene.body, from_m, to_m);
  double optical_m = 0;
  for (std::size_t tissue = 0; tissue < lengths_m.size(); ++tissue) {
    if (lengths_m[tissue] > 0)
      optical_m +=
          lengths_m[tissue] * refractive_index(scene.body->tissues()[tissue], scene.pulse.center_hz).real();
  }
  return optical_m / speed_of_light_m_per_s;
}

/// To the farthest receiver. In an upright scene the way is up to the skin, and then through the air.
double travel_time_s(const Scene& scene, const ImplantPlace& place) {
  double longest_s = 0;
  for (const Receiver& receiver : scene.receivers) {
    const auto [x_m, y_m, z_m] = receiver.position_m;
    longest_s = std::max(longest_s, scene.is_upright ? std::hypot(x_m, y_m, z_m) / speed_of_light_m_per_s
                                                     : path_time_s(scene, place.feed_m, receiver.position_m));
  }
  const double exit_s = path_time_s(scene, place.feed_m, place.skin_m);
  if (scene.is_upright) longest_s += exit_s;
  const auto [x_m, y_m, z_m] = place.skin_m;
  for (const Vec3& point_m : scene.surface.points_m)
    longest_s =
        std::max(longest_s, exit_s + std::hypot(point_m[0] - x_m, point_m[1] - y_m, point_m[2] - z_m) /
                                         speed_of_light_m_per_s);
  return longest_s;
}

struct FdtdEngine final : FieldEngine {
  FdtdEngine(Scene given, std::vector<Fault> faults, std::size_t sending_port)
      : own(std::move(given)), sender(sending_port), pulse(simulated_pulse(own.pulse)), body(own.body) {
    if (own.receivers.empty()) throw_if_any(faults);
    if (own.plane_wave && !wave_shares_mirrors(own)) own.solver.symmetry = false;
    extent = choose_extent(own);
    resolution = choose_resolution(own, extent, faults);
    if (own.plane_wave) extent.box = enclosing(extent.box, Illumination::needed_box(own, extent, resolution));
    basis = choose_debye_basis(body->tissues(), own.pulse.band(), corrected_cell_m());
    const GridPlan plan = plan_grid(own, extent, resolution, faults);
    z_plan = plan[2];
    // An absurd grid is refused before even its planes are laid out.
    std::array<double, 3> shape{};
    std::ranges::transform(plan, shape.begin(), rough_cell_count);
    if (faults.empty() && std::ranges::max(shape) < most_cells_along_axis) {
      grid = lay_out_grid(plan, own);
      std::ranges::copy(grid.shape(), shape.begin());
    }
    const double memory_bytes = checked_memory_bytes(shape, faults);
    throw_if_any(faults);
    const std::vector<DebyeFit> fits = tissue_fits();
    grid.step_share = step_share(fits);

    if (own.plane_wave) wave.emplace(own, extent, grid);
    for (const Receiver& receiver : own.receivers) probes.push_back(probe_at(receiver));
    for (const Vec3& point_m : own.surface.points_m) probes.push_back({point_m});
    extent.box = with_images(extent.box, grid);
    digest = scene_digest(own, extent.box, grid);
    if (resolution.four_points) digest.add("four points, revision 3");
    if (grid.step_share > 1) digest.add(std::llround(1e6 * grid.step_share));
    if (sender != 0) digest.add(sender);
    if (wave) wave->add_to(digest);
    summarise(memory_bytes, std::ranges::max(fits, {}, &DebyeFit::worst_relative_error).worst_relative_error);
    plan_monitors();
  }

  [[nodiscard]] std::vector<DebyeFit> tissue_fits() const {
    std::vector<DebyeFit> fits;
    fits.reserve(body->tissues().size());
    for (const Tissue& tissue : body->tissues())
      fits.push_back(
          fit_debye(permittivity_spectrum(tissue, basis.frequencies_hz, corrected_cell_m()), basis));
    return fits;
  }

  [[nodiscard]] double step_share(const std::vector<DebyeFit>& fits) const {
    if (has_custom_antenna())
      return antenna_step_share(own.implanted(deepest()), grid_of_run(grid, own, deepest()));
    // Cells that the case gives reach through the skin.
    if (resolution.four_points || own.solver.cell_m) return 1;
    std::vector<double> eps_inf(fits.size());
    std::ranges::transform(fits, eps_inf.begin(), [](const DebyeFit& fit) { return fit.medium.eps_inf; });
    return tissue_step_share(*body, grid, eps_inf, own.implant.disc.insulation_permittivity);
  }

  [[nodiscard]] Probe probe_at(const Receiver& receiver) const {
    const Vec3& at_m = receiver.position_m;
    if (grid.has_four_point_differences()) return {at_m, surroundings_of(*body, grid, at_m, pulse)};
    return own.is_upright ? Probe{at_m, {Interface{receiver.skin.position_m}}} : Probe{at_m};
  }

  /// Monitors lie on the grid that all depths share.
  [[nodiscard]] Box box_of(const ImplantPlace& place) const {
    Box box = extent.box;
    if (own.places.size() > 1 && own.monitors.empty() && !own.exposure.is_wanted() && !own.points &&
        own.solver.graded && !own.solver.cell_m)
      box.low_m[2] = std::max(box.low_m[2], upright_bottom_m(own, place));
    return box;
  }

  [[nodiscard]] Grid grid_of(const ImplantPlace& place) const {
    const double bottom_m = box_of(place).low_m[2];
    return grid_of_run(bottom_m > extent.box.low_m[2] ? ending_at(grid, z_plan, own, place, bottom_m) : grid,
                       own, place);
  }

  [[nodiscard]] MonitorPlan monitors_at(const ImplantPlace& place) const {
    return {own, grid, wave ? wave->monitored(extent) : extent, place.feed_m};
  }

  void plan_monitors() {
    const MonitorPlan monitors = monitors_at(own.places.front());
    plan_summary.memory_bytes = monitors.checked_memory_bytes(plan_summary.memory_bytes);
    constexpr double bytes_per_receiver_sample = 7 * sizeof(float);
    plan_summary.disk_bytes = monitors.costs().disk_bytes + bytes_per_receiver_sample *
                                                                static_cast<double>(own.receivers.size()) *
                                                                most_samples();
  }

  [[nodiscard]] const ImplantPlace& deepest() const {
    return *std::ranges::max_element(own.places, {}, &ImplantPlace::depth_m);
  }

  [[nodiscard]] double most_samples() const {
    return (expected_duration_s(deepest()) + 2 * own.pulse.delay_s()) / sample_interval_s();
  }

  [[nodiscard]] double corrected_cell_m() const {
    return own.solver.grid_corrected_tissues && !resolution.four_points ? resolution.core_m[2] : 0;
  }

  [[nodiscard]] double sample_interval_s() const {
    return 1 / (samples_per_period * own.pulse.band().high_hz);
  }

  [[nodiscard]] double arrival_s(const ImplantPlace& place) const {
    double longest_s = travel_time_s(own, place);
    // Monitors may reach to the corners of the core.
    for (int corner = 0; corner < 8 && !own.monitors.empty(); ++corner) {
      Vec3 at_m{};
      for (int axis = 0; axis < 3; ++axis)
        at_m[axis] = ((corner >> axis & 1) == 0 ? extent.core.low_m : extent.core.high_m)[axis];
      longest_s = std::max(longest_s, path_time_s(own, place.feed_m, at_m));
    }
    if (wave) longest_s += wave->crossing_s() + path_time_s(own, wave->upstream_m(), place.feed_m);
    return pulse.delay_s() + longest_s;
  }

  /// The pulse's own tail, and an allowance for echoes between layers.
  [[nodiscard]] double expected_duration_s(const ImplantPlace& place) const {
    const double echoes_s = 1.0 * nanosecond * own.solver.decay_db / 70;
    return arrival_s(place) + pulse.delay_s() + echoes_s;
  }

  /// Such antennas may ring for long, and in fields that no receiver sees.
  [[nodiscard]] bool has_custom_antenna() const {
    return own.implant.kind == AntennaKind::custom || !own.antennas.empty();
  }

  [[nodiscard]] StopRule stop_rule(const ImplantPlace& place) const {
    const double ringing_s = has_custom_antenna() || wave ? most_ringing_periods / pulse.center_hz : 0;
    return {.decay_db = own.solver.decay_db,
            .window_s = 0.5 / std::max(pulse.band().low_hz, pulse.center_hz / 2),
            .earliest_s = arrival_s(place) + 3 * pulse.sigma_s(),
            .latest_s =
                ringing_s + 4 * (expected_duration_s(place) + 2 * (own.pulse.delay_s() - pulse.delay_s())),
            .first_pooled = own.receivers.size(),
            .end_pooled = probes.size(),
            .first_judged = own.surface.is_only_result ? own.receivers.size() : 0};
  }

  [[nodiscard]] double material_fraction(double planes) const {
    const double air_planes = (extent.box.high_m[2] - extent.tissue.high_m[2]) / resolution.air_m;
    return 1 - (air_planes + resolution.pml_cells) / planes;
  }

  [[nodiscard]] double checked_memory_bytes(const std::array<double, 3>& cells,
                                            std::vector<Fault>& faults) const {
    constexpr double bytes_per_footprint_cell = 2000;  // Its columns, and the planes being sampled.
    const ModelSize size{.cells = cells,
                         .pml_cells = resolution.pml_cells,
                         .debye_poles = static_cast<int>(basis.relaxation_times_s.size()),
                         .material_fraction = material_fraction(cells[2]),
                         .probes = static_cast<double>(own.receivers.size()),
                         .samples = most_samples(),
                         .four_points = resolution.four_points};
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

  void summarise(double memory_bytes, double fit_error) {
    double total_s = 0;
    for (const ImplantPlace& place : own.places) total_s += expected_duration_s(place);
    const double exit_s = path_time_s(own, deepest().feed_m, deepest().skin_m);
    const double step_s = grid.stable_time_step_s();
    plan_summary = {
        .body_name = body->name(),
        .grid_shape = grid.shape(),
        .box = own.frame.outer_bounds(extent.box),
        .cell_m = resolution.feed_m,
        .largest_cell_m = {resolution.outer_m[0], resolution.outer_m[1],
                           std::max(resolution.air_m, resolution.outer_m[2])},
        .mirrored = {grid.axes[0].mirror != Mirror::none, grid.axes[1].mirror != Mirror::none},
        .expected_error = expected_error(own, extent, resolution),
        .densest_tissue = resolution.densest_tissue,
        .cells_per_wavelength = resolution.cells_per_wavelength,
        .coarse_cells = resolution.coarse,
        .debye_poles = static_cast<int>(basis.relaxation_times_s.size()),
        .tissue_fit_error = fit_error,
        .speed_in_body_m_per_s = exit_s > 0 ? std::abs(deepest().depth_m) / exit_s : speed_of_light_m_per_s,
        .time_step_s = step_s,
        .expected_steps = std::llround(total_s / static_cast<double>(own.places.size()) / step_s),
        .four_points = grid.has_four_point_differences(),
        .is_mixed = !has_level_layers(own),
        .pml_cells = resolution.pml_cells,
        .material_fraction = material_fraction(grid.shape()[2]),
        .memory_bytes = static_cast<std::uint64_t>(memory_bytes)};
  }

  [[nodiscard]] Model model_of(const Grid& own_grid, const ImplantedBody& implanted,
                               const MediaSampler& sampler) const {
    Model model;
    model.grid = own_grid;
    model.pml = {resolution.pml_cells, own.pulse.band().low_hz};
    model.time_step_s = plan_summary.time_step_s;
    model.steps_per_sample = std::max(1, static_cast<int>(sample_interval_s() / model.time_step_s));
    model.relaxation_times_s = basis.relaxation_times_s;
    model.sample_plane = [&sampler](int k) { return sampler.plane(k); };
    model.faces = sampler.faces();
    model.probes = probes;
    implanted.add_source(pulse, own.solver.grid_corrected_tissues, model, sender);
    for (const auto& [dipole, feed_m] : own.further_dipoles)
      ImplantedBody(*body, dipole, feed_m).add_source(pulse, own.solver.grid_corrected_tissues, model, 0);
    // For the stop rule.
    if (has_custom_antenna()) model.probes.push_back({model.ports.front().positive_m});
    if (wave) wave->add_to(pulse, model);
    return model;
  }

  [[nodiscard]] const Scene& scene() const override { return own; }
  [[nodiscard]] const FieldPlanSummary& summary() const override { return plan_summary; }
  [[nodiscard]] Grid stored_grid() const override { return grid; }
  [[nodiscard]] std::string fingerprint(double depth_m) const override {
    Digest of_run = Digest(digest).add(depth_m);
    if (const Grid shorter = grid_of(own.place_at(depth_m)); shorter.shape() != grid.shape())
      of_run.add(shorter.axes[2].nodes_m.front());
    monitors_at(own.place_at(depth_m)).add_to(of_run, *body);
    return of_run.hex();
  }
  [[nodiscard]] Run simulate(double depth_m, const RunControl& control) const override;

  Scene own;
  std::size_t sender;
  Pulse pulse;  ///< The one that is simulated.
  std::shared_ptr<const Body> body;
  Resolution resolution;
  std::vector<Probe> probes;
  Extent extent;
  DebyeBasis basis;
  Grid grid;
  AxisPlan z_plan;
  std::optional<Illumination> wave;
  Digest digest;
  FieldPlanSummary plan_summary;
};

Run FdtdEngine::simulate(double depth_m, const RunControl& control) const {
  const Stopwatch sampling;
  const ImplantPlace& place = own.place_at(depth_m);
  const ImplantedBody implanted = own.implanted(place);
  const Grid own_grid = grid_of(place);
  const MediaSampler sampler(implanted, own_grid, box_of(place), basis, own.solver.grid_corrected_tissues);
  const double sampling_s = sampling.elapsed_s();
  const MonitorPlan monitors = monitors_at(place);
  MonitorReader reader(monitors, implanted, control);
  SteppingJob job{.model = model_of(own_grid, implanted, sampler),
                  .stop_rule = stop_rule(place),
                  .expected_steps = std::llround(expected_duration_s(place) / plan_summary.time_step_s),
                  .fingerprint = fingerprint(depth_m),
                  .when_finished = std::bind_front(&MonitorReader::read, &reader)};
  monitors.add_to(job.model, job.stop_rule);
  SteppedModel stepped = step_model(job, control);
  const auto reception = wave ? std::optional(wave->reception(stepped.traces)) : std::nullopt;
  stepped.traces.receivers.resize(probes.size());
  shape_traces(own.pulse, stepped.traces);

  Run run = own.run_with(place, std::move(stepped.traces));
  run.fingerprint = job.fingerprint;
  run.grid_shape = own_grid.shape();
  run.cell_m = resolution.feed_m;
  run.coarse_cells = resolution.coarse;
  run.expected_error = plan_summary.expected_error;
  run.steps = stepped.steps;
  run.stepping_s = stepped.stepping_s;
  run.setup_s = sampling_s + stepped.setup_s;
  run.slice = own.slice(place, plan_summary.box, own.picture_axis);
  run.monitored = reader.finish();
  run.monitored.reception = reception;
  return run;
}

}  // namespace

std::unique_ptr<FieldEngine> make_fdtd_engine(Scene scene, std::vector<Fault> faults, std::size_t sender) {
  return std::make_unique<FdtdEngine>(std::move(scene), std::move(faults), sender);
}

FieldEngines make_fdtd_engines(const FieldSettings& settings) {
  std::vector<Fault> faults;
  FieldEngines engines;
  for (Scene& scene : resolve_scenes(settings, faults))
    engines.push_back(make_surface_engine(std::move(scene), faults));
  return engines;
}

}  // namespace endorange
