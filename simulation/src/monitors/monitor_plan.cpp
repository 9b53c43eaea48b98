#include "monitors/monitor_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>

#include "endorange/phantoms/cell_contents.hpp"
#include "endorange/phantoms/skin.hpp"
#include "endorange/postproc/cube_average.hpp"
#include "endorange/simulation/machine_memory.hpp"
#include "endorange/support/vectors.hpp"
#include "mesh/grid_layout.hpp"
#include "monitors/point_fields.hpp"

namespace endorange {
namespace {

/// Raise this with any change to the program that alters what monitors give.
constexpr int monitor_revision = 1;
constexpr double same_frequency_hz = 1;

std::vector<double> band_frequencies_hz(const Scene& scene) {
  constexpr double widest_step = 0.1;  // Of the centre.
  if (!scene.exposure.pulse) return {};
  const Pulse pulse = scene.exposure.sent.nominal(scene.pulse);
  const int points = scene.exposure.band_points.value_or(
      std::max(3, 1 + static_cast<int>(std::ceil(pulse.bandwidth_hz / pulse.center_hz / widest_step))));
  std::vector<double> band_hz(points);
  for (int point = 0; point < points; ++point)
    band_hz[point] = pulse.band().low_hz + pulse.bandwidth_hz * point / (points - 1);
  return band_hz;
}

TimeKernels kernels_for(const Scene& scene, const Grid& grid) {
  double highest_hz = scene.exposure.pulse ? scene.pulse.band().high_hz : scene.pulse.center_hz;
  for (const double frequency_hz : scene.exposure.frequencies_hz)
    highest_hz = std::max(highest_hz, frequency_hz);
  if (scene.points) highest_hz = std::max(highest_hz, scene.points->frequencies_hz.back());
  bool has_snapshots = false;
  for (const MonitorSettings& monitor : scene.monitors) {
    for (const double frequency_hz : monitor.frequencies_hz) highest_hz = std::max(highest_hz, frequency_hz);
    has_snapshots = has_snapshots || !monitor.times_s.empty();
  }
  return {scene.pulse, grid.stable_time_step_s(), highest_hz, has_snapshots};
}

void check_in_band(std::span<const double> frequencies_hz, Band band, const std::string& table,
                   std::vector<Fault>& faults) {
  const auto outside = std::ranges::find_if(frequencies_hz, [&](double frequency_hz) {
    return frequency_hz < band.low_hz - same_frequency_hz || frequency_hz > band.high_hz + same_frequency_hz;
  });
  if (outside == frequencies_hz.end()) return;
  faults.push_back({table + ".frequency_ghz",
                    fmt::format("{:g} GHz is outside the pulse's band, for which grid and tissues are made",
                                *outside / gigahertz),
                    fmt::format("give {:g} to {:g}, or change pulse.center_ghz and pulse.bandwidth_ghz",
                                band.low_hz / gigahertz, band.high_hz / gigahertz)});
}

/// What the case asks for along one axis of the results' frame, as far as `box` goes.
std::array<double, 2> monitored_span_m(const Box& box, int axis, std::span<const double> span_m,
                                       const std::string& key, std::vector<Fault>& faults) {
  const double low_m = box.low_m[axis], high_m = box.high_m[axis];
  if (span_m.empty()) return {low_m, high_m};
  const auto [from_m, to_m] = std::ranges::minmax(span_m);
  const double rounding_m = 1e-3 * (high_m - low_m);  // The faces are printed with four digits.
  if (to_m < low_m - rounding_m || from_m > high_m + rounding_m) {
    faults.push_back(
        {key,
         fmt::format("this is outside the simulated box, which reaches from {:.4g} to {:.4g} mm",
                     low_m / millimetre, high_m / millimetre),
         "move it, or widen the box with solver.margin_mm, solver.box_scale or a higher receiver"});
  }
  return {std::clamp(from_m, low_m, high_m), std::clamp(to_m, low_m, high_m)};
}

/// `wanted` is in the results' frame.
void lay_out_monitor(const MonitorPlan& plan, const Box& wanted, PlannedMonitor& monitor) {
  const bool is_resampled = plan.frame != Pose{};
  if (is_resampled) monitor.cells = resampling_grid(wanted, plan.grid);
  const Box needed = plan.frame.inverse().outer_bounds(wanted);
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& stored = plan.grid.axes[axis];
    const double low_m = std::max(needed.low_m[axis], plan.box.low_m[axis]),
                 high_m = std::min(needed.high_m[axis], plan.box.high_m[axis]);
    // Two cells more, so that the taps of any point in between are held too.
    const double spare_m = is_resampled ? 2 * stored.width_m(stored.cells() - 1) : 0;
    monitor.axes[axis] = low_m == high_m && !is_resampled
                             ? SampledAxis::plane(stored, low_m)
                             : SampledAxis::between(stored, low_m - spare_m, high_m + spare_m);
  }
  if (!is_resampled) monitor.cells = grid_of(monitor.axes);
}

/// Within the box, beyond which the solver has another body. One cell short of the PML, so that H is known on
/// both sides of its faces.
CellBox exposed_cells(const Scene& scene, const Grid& grid, const Extent& extent) {
  constexpr int cells_above_body = 2;
  CellBox cells;
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = grid.axes[axis];
    if (along.mirror == Mirror::none)
      cells.first[axis] = std::max(mesh::pml_cells + 1, along.nearest_node(extent.box.low_m[axis]));
    cells.end[axis] =
        std::min(along.cells() - mesh::pml_cells - 1, along.nearest_node(extent.box.high_m[axis]));
  }
  // The balance of power needs the source inside.
  const auto is_above = [&](const ImplantPlace& place) { return place.feed_m[2] > extent.tissue.high_m[2]; };
  if (std::ranges::any_of(scene.places, is_above)) return cells;
  cells.end[2] =
      std::min(cells.end[2], grid.axes[2].nearest_node(extent.tissue.high_m[2]) + cells_above_body);
  return cells;
}

void check_densities(const Body& body, std::vector<Fault>& faults) {
  for (const Tissue& tissue : body.tissues()) {
    const bool is_gas = tissue.eps_inf == 1 && tissue.conductivity_s_per_m == 0 && tissue.terms.empty();
    if (is_gas || tissue.density_kg_per_m3) continue;
    faults.push_back(
        {fmt::format("tissues.{}.density_kg_per_m3", tissue.name),
         "SAR needs the density of every tissue, and this one has none",
         fmt::format("give it under [tissues.{}]; 0 means that it is not living tissue", tissue.name)});
  }
}

Pose skin_above(const Scene& scene, const Vec3& feed_m) {
  const auto own = std::ranges::find(scene.places, feed_m, &ImplantPlace::feed_m);
  const Vec3& skin_m = (own == scene.places.end() ? scene.places.front() : *own).skin_m;
  const Eigen::Vector3d outwards = as_vector(skin_m) - as_vector(feed_m);
  if (scene.is_upright || outwards.isZero()) return {skin_m};
  return {skin_m, skin_axes(as_vec3(outwards.normalized()), {0, 1, 0})};
}

PlannedExposure plan_exposure(const Scene& scene, const Grid& grid, const Extent& extent) {
  PlannedExposure exposure{
      scene.exposure, exposed_cells(scene, grid, extent), band_frequencies_hz(scene), {}};
  exposure.frequencies_hz = exposure.band_hz;
  for (const double wanted_hz : scene.exposure.frequencies_hz) {
    const auto is_same = [&](double other_hz) { return std::abs(other_hz - wanted_hz) <= same_frequency_hz; };
    if (std::ranges::none_of(exposure.band_hz, is_same)) exposure.frequencies_hz.push_back(wanted_hz);
  }
  return exposure;
}

double count_of(const CellBox& cells) { return 1.0 * cells.size(0) * cells.size(1) * cells.size(2); }

/// The loss on each edge needs its medium again, and sampling an inhomogeneous body twice adds a tenth to a
/// short run.
std::function<PlaneMedia(int)> keeping_planes(std::function<PlaneMedia(int)> sample, const CellBox& cells) {
  struct KeptPlane {
    std::once_flag once;
    PlaneMedia media;
  };
  const auto planes = std::make_shared<std::vector<KeptPlane>>(cells.size(2));
  return [sample = std::move(sample), cells, planes](int k) {
    if (!cells.has_plane(k)) return sample(k);
    KeptPlane& plane = (*planes)[k - cells.first[2]];
    std::call_once(plane.once, [&] { plane.media = sample(k); });
    return plane.media;
  };
}

void add_numbers(Digest& digest, std::span<const double> numbers, double unit) {
  digest.add(numbers.size());
  for (const double number : numbers) digest.add(std::llround(number / unit));
}

}  // namespace

MonitorPlan::MonitorPlan(const Scene& scene, const Grid& given_grid, const Extent& extent,
                         const Vec3& given_feed_m)
    : pulse(scene.pulse),
      grid(given_grid),
      box(extent.box),
      frame(scene.frame),
      feed_m(scene.reported_m(given_feed_m)),
      kernels(kernels_for(scene, given_grid)),
      points(scene.points),
      scene_body(scene.body),
      wave(scene.plane_wave) {
  std::vector<Fault> faults;
  for (const MonitorSettings& wanted : scene.monitors) {
    const std::string row = fmt::format("fields.monitors[{}]", fields.size());
    PlannedMonitor& monitor =
        fields.emplace_back(PlannedMonitor{wanted.name, {}, wanted.frequencies_hz, wanted.times_s});
    if (monitor.frames() == 0) monitor.frequencies_hz = {pulse.center_hz};
    check_in_band(monitor.frequencies_hz, pulse.band(), row, faults);
    Box spans;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [low_m, high_m] =
          monitored_span_m(frame.outer_bounds(box), axis,
                           wanted.normal_axis == axis ? std::span<const double>(&feed_m[axis], 1)
                                                      : std::span(wanted.spans_m[axis]),
                           fmt::format("{}.{}_mm", row, "xyz"[axis]), faults);
      spans.low_m[axis] = low_m;
      spans.high_m[axis] = high_m;
    }
    lay_out_monitor(*this, spans, monitor);
  }
  if (scene.exposure.is_wanted()) {
    check_in_band(scene.exposure.frequencies_hz, pulse.band(), "exposure", faults);
    check_densities(*scene.body, faults);
    exposure = plan_exposure(scene, grid, extent);
    exposure->skin = skin_above(scene, given_feed_m);
  }
  throw_if_any(std::move(faults));
}

std::vector<FieldMonitor> MonitorPlan::solver_monitors() const {
  std::vector<FieldMonitor> monitors;
  for (const PlannedMonitor& planned : fields) {
    FieldMonitor& monitor = monitors.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      monitor.cells.first[axis] = planned.axes[axis].first_stored();
      monitor.cells.end[axis] = planned.axes[axis].end_stored();
    }
    monitor.with_h = true;
    monitor.kernels = planned.times_s.empty() ? kernels.fourier(planned.frequencies_hz)
                                              : kernels.snapshots(planned.times_s);
  }
  if (exposure) {
    CellBox cells = exposure->cells;
    for (int& first : cells.first) first = std::max(0, first - 1);
    for (int& end : cells.end) end += 2;
    monitors.push_back({cells, false, kernels.fourier(exposure->frequencies_hz)});
  }
  if (points)
    monitors.push_back({cells_around_points(*this), false, kernels.fourier(points->frequencies_hz)});
  return monitors;
}

Traces MonitorPlan::drive_of(const Traces& traces) const {
  if (!wave) return {traces.interval_s, traces.source, traces.ports, {}};
  Traces drive{traces.interval_s, traces.source, {}, {}};
  for (double& field : drive.source) field /= peak_field_v_per_m(*wave);
  return drive;
}

MonitorCosts MonitorPlan::costs() const {
  constexpr double label_bytes = 2, phasor_floats = 16, snapshot_floats = 9;
  const double planes_in_hand = frame == Pose{} ? 20 : HUGE_VAL;
  MonitorCosts costs;
  double largest_plane_bytes = 0;
  for (const FieldMonitor& monitor : solver_monitors()) {
    const double plane_bytes = sizeof(float) * static_cast<double>(monitor.plane_floats());
    costs.shared_bytes += plane_bytes * monitor.cells.size(2);
    largest_plane_bytes =
        std::max(largest_plane_bytes, plane_bytes * std::min<double>(planes_in_hand, monitor.cells.size(2)));
  }
  costs.first_rank_bytes = largest_plane_bytes;
  for (const PlannedMonitor& monitor : fields) {
    const double floats =
        static_cast<double>(monitor.frames()) * (monitor.times_s.empty() ? phasor_floats : snapshot_floats);
    costs.disk_bytes +=
        static_cast<double>(monitor.cells.cell_count()) * (label_bytes + sizeof(float) * floats);
  }
  if (points) {
    const double bytes =
        6.0 * sizeof(float) * static_cast<double>(points->points_m.size() * points->frequencies_hz.size());
    costs.disk_bytes += bytes;
    costs.first_rank_bytes += 2 * bytes;
  }
  if (!exposure) return costs;
  const double cells = count_of(exposure->cells);
  const double cell_bytes = label_bytes + sizeof(float) * (1 + static_cast<double>(exposure->absorptions()));
  const double media_bytes =
      3.0 * sizeof(std::uint32_t) * grid.axes[0].cells() * grid.axes[1].cells() * exposure->cells.size(2);
  const double sar_bytes =
      cells * (cell_bytes + sizeof(float) * (exposure->pulse_spans_6ghz() ? 3 : 1)) + media_bytes;
  costs.first_rank_bytes += sar_bytes + cells * CellContents::usual_bytes_per_cell;
  costs.averaging_bytes = sar_bytes + cells * CubeAverager::bytes_per_cell;
  double images = 1;
  for (const GridAxis& axis : grid.axes) images *= axis.mirror == Mirror::none ? 1 : 2;
  if (exposure->settings.save_volume) costs.disk_bytes += images * cells * cell_bytes;
  return costs;
}

std::uint64_t MonitorPlan::checked_memory_bytes(std::uint64_t solver_bytes) const {
  if (empty()) return solver_bytes;
  const MonitorCosts own = costs();
  ModelSize size;
  std::ranges::copy(grid.shape(), size.cells.begin());
  // check_memory expects each rank to hold its share of the whole.
  const auto whole_bytes = [&](double share) {
    return std::max(static_cast<double>(solver_bytes) + own.shared_bytes + own.first_rank_bytes / share,
                    own.averaging_bytes / share);
  };
  std::vector<Fault> faults;
  check_memory(whole_bytes(rank_memory_share(size.cells[2], Ranks::world().count())), size,
               points           ? "localization"
               : fields.empty() ? "exposure"
                                : "fields.monitors",
               "ask for fewer frequencies or times, or for smaller volumes: the grid alone would fit",
               faults);
  throw_if_any(std::move(faults));
  return static_cast<std::uint64_t>(whole_bytes(1));
}

void MonitorPlan::add_to(Digest& digest, const Body& body) const {
  constexpr double nanometre = 1e-9, femtosecond = 1e-15;
  if (empty()) return;
  digest.add("monitors").add(monitor_revision).add(fields.size());
  for (const PlannedMonitor& monitor : fields) {
    digest.add(monitor.name);
    for (const GridAxis& axis : monitor.cells.axes) add_numbers(digest, axis.nodes_m, nanometre);
    add_numbers(digest, monitor.frequencies_hz, same_frequency_hz);
    add_numbers(digest, monitor.times_s, femtosecond);
  }
  if (points) digest.add(points->digest).add(points->are_dipoles);
  if (!exposure) return;
  add_numbers(digest, exposure->band_hz, same_frequency_hz);
  add_numbers(digest, exposure->settings.frequencies_hz, same_frequency_hz);
  digest.add(exposure->settings.save_volume);
  if (std::ranges::max(exposure->frequencies_hz) > highest_sar_hz) digest.add("absorbed power density");
  if (const SentPulse& sent = exposure->settings.sent; sent.is_band_limited()) {
    constexpr std::size_t steps = 100;
    constexpr double least_share = 1e-6;
    const double step_hz = (sent.band.high_hz - sent.band.low_hz) / steps;
    add_numbers(digest, sent.energy_shares(sent.band.low_hz, step_hz, steps + 1), least_share);
  }
  for (const Tissue& tissue : body.tissues()) digest.add(tissue.density_kg_per_m3.value_or(0));
}

void MonitorPlan::add_to(Model& model, StopRule& rule) const {
  if (empty()) return;
  model.monitors = solver_monitors();
  if (exposure) model.sample_plane = keeping_planes(std::move(model.sample_plane), exposure->cells);
  model.steps_per_monitor_sample = kernels.steps_per_sample();
  // Otherwise checks and samples would cut each other's batches of steps short.
  rule.steps_between_checks -= rule.steps_between_checks % kernels.steps_per_sample();
  // The fields of a pulse that is long gone are nothing, however late the snapshot.
  const double long_gone_s = std::min(rule.latest_s, 3 * rule.earliest_s);
  for (const PlannedMonitor& monitor : fields) {
    if (monitor.times_s.empty()) continue;
    rule.earliest_s =
        std::max(rule.earliest_s, std::min(kernels.needed_s(monitor.times_s.back()), long_gone_s));
  }
}

}  // namespace endorange
