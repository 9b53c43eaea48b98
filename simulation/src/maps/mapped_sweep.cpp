#include "endorange/simulation/mapped_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "endorange/postproc/one_component.hpp"
#include "endorange/postproc/spectrum.hpp"
#include "endorange/simulation/run_archive.hpp"
#include "endorange/support/vectors.hpp"
#include "maps/antenna_currents.hpp"
#include "maps/map_notes.hpp"
#include "maps/sending_scene.hpp"
#include "maps/swept_implants.hpp"
#include "mesh/mesh_rules.hpp"

namespace endorange {

/// The traces are one period of a Fourier series, and the maps hold its terms in the pulse's band.
struct TraceSeries {
  std::size_t samples = 0;
  double interval_s = 0;
  std::size_t first_term = 0;
  std::vector<double> frequencies_hz{};

  [[nodiscard]] std::vector<double> trace(std::span<const Complex> source,
                                          std::span<const Complex> response) const {
    std::vector<Complex> terms(source.size());
    for (std::size_t k = 0; k < frequencies_hz.size(); ++k)
      terms[first_term + k] = source[first_term + k] * response[k] / static_cast<double>(samples);
    std::vector<double> values(samples);
    inverse_real_fft(terms, values);
    return values;
  }
};

/// What the finished maps hold.
struct SweepFields {
  std::vector<float> gathered;
  std::vector<CurrentElement> currents;
  Traces sent;  ///< The source and the ports, which all runs share.
  std::vector<Complex> source_terms;
};

namespace {

/// Ex to Hz, unless it takes one component of E.
std::size_t maps_of_receiver(const FieldSettings& settings) {
  return settings.receivers.components() == 1 ? 1 : 6;
}

/// Long enough for the pulse to go the longest way, with its part in the body as slow as in water, and to
/// ring down.
TraceSeries trace_series(const Scene& scene, std::span<const Vec3> feeds_m) {
  constexpr double water_index = 9, ringing_sigmas = 8, samples_in_period = 24, fft_block = 64;
  constexpr double half_band = 1.5;  // In bandwidths. The pulse is 90 dB down there.
  double way_m = 0;
  for (const Receiver& receiver : scene.receivers) {
    const Vec3 inside_m =
        scene.reported_m(receiver.height_m > 0 ? receiver.skin.position_m : receiver.position_m);
    for (const Vec3& feed_m : feeds_m)
      way_m = std::max(way_m, water_index * (as_vector(feed_m) - as_vector(inside_m)).norm() +
                                  std::max(0.0, receiver.height_m));
  }
  const Pulse& pulse = scene.pulse;
  const double period_s =
      2 * pulse.delay_s() + ringing_sigmas * pulse.sigma_s() + way_m / speed_of_light_m_per_s;
  const double samples =
      fft_block * std::ceil(period_s * samples_in_period * pulse.band().high_hz / fft_block);
  const auto term_above = [=](double hz) {
    return static_cast<std::size_t>(std::max(0.0, hz) * period_s) + 1;
  };
  TraceSeries series{static_cast<std::size_t>(samples), period_s / samples,
                     term_above(pulse.center_hz - half_band * pulse.bandwidth_hz)};
  series.frequencies_hz.resize(term_above(pulse.center_hz + half_band * pulse.bandwidth_hz) -
                               series.first_term);
  for (std::size_t k = 0; k < series.frequencies_hz.size(); ++k)
    series.frequencies_hz[k] = static_cast<double>(series.first_term + k) / period_s;
  return series;
}

/// As wide as stays on its side of the skin: a narrow one would magnify the errors of its dipoles'
/// interpolation.
double loop_radius_m(const Receiver& receiver) {
  return std::clamp(0.7 * std::abs(receiver.height_m), 0.25 * millimetre, 1.5 * millimetre);
}

/// Four dipoles round `axis` in place of the one. Their sum is the curl of E, times the loop's diameter.
void make_loop(Scene& scene, const Receiver& receiver, int axis) {
  const double radius_m = loop_radius_m(receiver);
  const Eigen::Vector3d centre_m =
      as_vector(receiver.position_m) +
      as_vector(receiver.skin.normal) *
          std::copysign(std::max(0.0, radius_m / 0.7 - std::abs(receiver.height_m)), receiver.height_m);
  Eigen::Vector3d out = Eigen::Vector3d::Unit((axis + 1) % 3);
  scene.further_dipoles.resize(4);
  for (PlacedAntenna& dipole : scene.further_dipoles) {
    const Eigen::Vector3d along = Eigen::Vector3d::Unit(axis).cross(out);
    dipole = {pointed(scene.implant, as_vec3(along)), as_vec3(centre_m + radius_m * out)};
    out = along;
  }
  scene.implant = scene.further_dipoles.back().antenna;
  scene.places.front().feed_m = scene.further_dipoles.back().feed_m;
  scene.further_dipoles.pop_back();
}

}  // namespace

std::vector<MapRun> sweep_map_runs(const FieldSettings& settings) {
  std::vector<MapRun> runs;
  if (settings.antenna.kind != AntennaKind::point_dipole) runs.push_back({"antenna.h5"});
  const std::size_t each = maps_of_receiver(settings);
  for (std::size_t channel = 0; channel < each * settings.receivers.count(); ++channel) {
    const std::string component =
        each == 1 ? "" : fmt::format("_{}{}", "EH"[channel % 6 / 3], "xyz"[channel % 3]);
    runs.push_back({fmt::format("map_{}{}.h5", channel / each, component), 0, channel});
  }
  return runs;
}

struct MappedSweep::Parts {
  explicit Parts(SweptImplants given) : swept(std::move(given)) {
    const FieldSettings& settings = swept.settings;
    std::vector<Vec3> feeds_m(swept.implants.size());
    std::ranges::transform(swept.implants, feeds_m.begin(),
                           [](const SweptImplant& each) { return each.pose.origin_m; });
    series = trace_series(swept.scene, feeds_m);
    tissue = commonest_tissue_at(swept.scene, feeds_m);
    const std::vector<CurrentElement> elements =
        current_elements(settings.antenna, shortest_wave_m(swept.scene));
    check_size(elements.size());
    std::vector<Vec3> points_m;
    points_m.reserve(feeds_m.size() * elements.size());
    for (const SweptImplant& implant : swept.implants) {
      for (const CurrentElement& element : elements)
        points_m.push_back(implant.pose.outer_point(element.offset_m));
    }
    shown = {points_m.front(), points_m.front()};
    for (const Vec3& point_m : points_m) shown = enclosing(shown, {point_m, point_m});
    const Vec3 centre_m = as_vec3((as_vector(shown.low_m) + as_vector(shown.high_m)) / 2);
    const auto monitor = monitor_at(std::move(points_m), series.frequencies_hz);
    monitor->are_dipoles = settings.antenna.kind == AntennaKind::point_dipole;
    for (const MapRun& run : sweep_map_runs(settings)) {
      const FieldPlan& plan =
          plans
              .emplace(run.name, run.channel ? channel_scene(*run.channel, monitor, centre_m)
                                             : antenna_scene(settings, tissue))
              .first->second;
      digest.add(plan.fingerprint(plan.depths_m().front()));
    }
    for (const Receiver& receiver : swept.scene.receivers) {
      const Vec3 at_m = swept.scene.reported_m(receiver.position_m);
      shown = enclosing(shown, {at_m, at_m});
    }
    shown = widened(shown, mesh::flat_margin_m);
  }

  void check_size(std::size_t elements) const {
    const double bytes = 6.0 * sizeof(float) *
                         static_cast<double>(swept.implants.size() * elements * series.frequencies_hz.size() *
                                             maps_of_receiver(swept.settings) * swept.scene.receivers.size());
    if (bytes <= most_map_bytes) return;
    throw InputError("solver.engine",
                     fmt::format("the maps would take {:.3g} GB, and the limit is {:.3g}", bytes / 1e9,
                                 most_map_bytes / 1e9),
                     "give fewer positions or receivers, one direction for each receiver, or a point dipole");
  }

  [[nodiscard]] Scene channel_scene(std::size_t channel, const std::shared_ptr<const PointMonitor>& monitor,
                                    const Vec3& centre_m) const {
    const std::size_t each = maps_of_receiver(swept.settings);
    const Receiver& receiver = swept.scene.receivers[channel / each];
    Scene scene =
        sending_scene(swept.scene, channel / each, each == 1 ? receiver.direction : Pose{}.axes[channel % 3],
                      monitor->points_m, centre_m);
    if (channel % each >= 3) make_loop(scene, receiver, static_cast<int>(channel % 3));
    scene.points = monitor;
    return scene;
  }

  [[nodiscard]] std::size_t number_of(std::size_t point, double depth_m) const {
    for (std::size_t number = swept.firsts[point]; number < swept.firsts[point + 1]; ++number) {
      if (swept.implants[number].place.depth_m == depth_m) return number;
    }
    throw std::invalid_argument("the sweep has no run at this depth");
  }

  /// A real antenna's currents and port are those that it has in uniform tissue.
  void add_antenna(const Traces& traces, SweepFields& read) const {
    const std::vector<double>& frequencies_hz = series.frequencies_hz;
    std::vector<Complex> permittivities(frequencies_hz.size());
    std::ranges::transform(frequencies_hz, permittivities.begin(),
                           [&](double hz) { return relative_permittivity(tissue, hz); });
    FieldMaps maps{{.frequencies_hz = frequencies_hz, .shortest_wave_m = shortest_wave_m(swept.scene)}};
    fit_currents(swept.settings.antenna, traces, permittivities, maps);
    read.currents = std::move(maps.currents);
    const SpectrumSampler sampler(traces.samples(), traces.interval_s,
                                  {frequencies_hz.front(), maps.layout.step_hz(), frequencies_hz.size()});
    read.sent.ports = traces.ports;
    for (PortTrace& port : read.sent.ports) {
      for (std::vector<double>* trace : {&port.voltage_v, &port.current_a}) {
        std::vector<Complex> response = sampler(*trace);
        std::ranges::transform(response, sampler(traces.source), response.begin(), std::divides{});
        *trace = series.trace(read.source_terms, response);
      }
    }
  }

  [[nodiscard]] SweepFields read_fields(const std::filesystem::path& dir) const {
    const Pulse& pulse = swept.scene.pulse;
    SweepFields read;
    read.sent.interval_s = series.interval_s;
    read.sent.source.resize(series.samples);
    for (std::size_t n = 0; n < series.samples; ++n)
      read.sent.source[n] = peak_source(swept.settings.antenna) *
                            pulse.value(static_cast<double>(n) * series.interval_s - pulse.delay_s());
    read.source_terms.resize(series.samples / 2 + 1);
    real_fft(read.sent.source, read.source_terms);
    read.currents = {{.moments_a_m = std::vector<Complex>(series.frequencies_hz.size(), 1)}};
    std::vector<MapRun> runs = sweep_map_runs(swept.settings);
    if (!runs.front().channel) {
      add_antenna(read_run_file(dir / runs.front().name).traces, read);
      runs.erase(runs.begin());
    }
    read.gathered = gathered_fields(dir, runs, swept.implants.size() * read.currents.size(),
                                    series.frequencies_hz.size());
    return read;
  }

  /// In the scene's frame. `spectra` are this receiver's.
  [[nodiscard]] ReceiverTrace receiver_trace(const Receiver& receiver, std::span<Complex> spectra) const {
    const std::size_t count = series.frequencies_hz.size();
    ReceiverTrace result{{}, VectorTrace(series.samples), VectorTrace(series.samples)};
    for (std::size_t component = 0; component * count < spectra.size(); ++component) {
      const std::span<Complex> response = spectra.subspan(component * count, count);
      for (std::size_t k = 0; k < count && component >= 3; ++k)  // Faraday's law.
        response[k] /=
            Complex{0, -2 * pi * series.frequencies_hz[k] * vacuum_impedance_ohm / speed_of_light_m_per_s} *
            (2 * loop_radius_m(receiver));
      const std::vector<double> values = series.trace(fields.source_terms, response);
      const Vec3 along = spectra.size() == count ? receiver.direction : Pose{}.axes[component % 3];
      VectorTrace& field = component < 3 ? result.e_v_per_m : result.h_a_per_m;
      for (std::size_t n = 0; n < values.size(); ++n) {
        for (int axis = 0; axis < 3; ++axis) field[n][axis] += static_cast<float>(values[n] * along[axis]);
      }
    }
    if (spectra.size() == count) keep_one_component(result, receiver.direction);
    return result;
  }

  SweptImplants swept;
  TraceSeries series;
  Tissue tissue;  ///< The commonest at the feeds.
  Box shown;
  std::map<std::string, FieldPlan> plans;
  Digest digest;
  std::mutex mutex;  ///< For the first reading of what follows.
  SweepFields fields;
};

MappedSweep::MappedSweep(std::size_t points, const std::function<FieldSettings(std::size_t)>& fields_at)
    : parts_(std::make_unique<Parts>(SweptImplants(points, fields_at))) {}

MappedSweep::~MappedSweep() = default;

const FieldPlan& MappedSweep::map(const std::string& name) const { return parts_->plans.at(name); }

std::vector<double> MappedSweep::depths_m(std::size_t point) const {
  const SweptImplants& swept = parts_->swept;
  std::vector<double> depths_m(swept.firsts[point + 1] - swept.firsts[point]);
  for (std::size_t i = 0; i < depths_m.size(); ++i)
    depths_m[i] = swept.implants[swept.firsts[point] + i].place.depth_m;
  return depths_m;
}

std::string MappedSweep::fingerprint(std::size_t point, double depth_m) const {
  const std::size_t number = parts_->number_of(point, depth_m);
  Digest digest = Digest(parts_->digest).add(number);
  for (const Vec3& axis : parts_->swept.implants[number].pose.axes) {
    for (const double part : axis) digest.add(std::llround(part * 1e9));
  }
  return digest.hex();
}

double MappedSweep::run_bytes() const {
  return 7.0 * sizeof(float) *
         static_cast<double>(parts_->series.samples * (parts_->swept.scene.receivers.size() + 1));
}

Run MappedSweep::read(const std::filesystem::path& dir, std::size_t point, double depth_m,
                      bool with_slice) const {
  Parts& parts = *parts_;
  if (const std::scoped_lock lock(parts.mutex); parts.fields.gathered.empty())
    parts.fields = parts.read_fields(dir);
  const std::size_t number = parts.number_of(point, depth_m);
  const SweptImplant& implant = parts.swept.implants[number];
  const std::size_t each = parts.fields.gathered.size() / parts.swept.implants.size();
  ChannelSpectra spectra = gathered_spectra(std::span(parts.fields.gathered).subspan(number * each, each),
                                            parts.fields.currents, implant.pose);
  Scene scene = parts.swept.scene;
  scene.implant = parts.swept.antenna_of(implant);
  Traces traces = parts.fields.sent;
  traces.receivers.resize(scene.receivers.size());
  const std::size_t values = spectra.size() / scene.receivers.size();
  for (std::size_t i = 0; i < scene.receivers.size(); ++i)
    traces.receivers[i] =
        parts.receiver_trace(scene.receivers[i], std::span(spectra).subspan(i * values, values));

  Run run = scene.run_with(implant.place, std::move(traces));
  run.fingerprint = fingerprint(point, depth_m);
  const FieldPlanSummary& grid = parts.plans.rbegin()->second.summary();
  run.grid_shape = grid.grid_shape;
  run.cell_m = grid.cell_m;
  run.coarse_cells = grid.coarse_cells;
  run.expected_error = grid.expected_error;
  if (with_slice) run.slice = scene.slice(implant.place, parts.shown, scene.picture_axis);
  return run;
}

}  // namespace endorange
