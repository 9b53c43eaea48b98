#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "endorange/postproc/spectrum.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/random_choice.hpp"
#include "endorange/support/vectors.hpp"
#include "signals/reception.hpp"

namespace endorange {
namespace {

/// For each of the maps' receivers, its number among the recorded ones, whose order may differ.
std::vector<std::size_t> recorded_receivers(const MapLayout& layout, const Traces& traces,
                                            const std::string& place) {
  constexpr double farthest_m = 15 * millimetre;
  const std::string remedy = "train a model with these [receivers]";
  if (traces.receivers.size() != layout.receivers()) {
    throw InputError(
        place,
        fmt::format("it has {} receivers, and the model has {}", traces.receivers.size(), layout.receivers()),
        remedy);
  }
  std::vector<std::size_t> unused = indices_below(layout.receivers()), numbers;
  for (const MapChannel& channel : layout.channels) {
    if (channel.receiver < numbers.size()) continue;
    const auto distance_m = [&](std::size_t i) {
      return (as_vector(traces.receivers[i].position_m) - as_vector(channel.position_m)).norm();
    };
    const auto nearest = std::ranges::min_element(unused, {}, distance_m);
    if (!(distance_m(*nearest) <= farthest_m)) {
      throw InputError(
          place,
          fmt::format("its receivers are not the model's: there is none within {:g} mm of [{:.1f}] mm",
                      farthest_m / millimetre,
                      fmt::join(as_vec3(as_vector(channel.position_m) / millimetre), ", ")),
          remedy);
    }
    numbers.push_back(*nearest);
    unused.erase(nearest);
  }
  return numbers;
}

FrequencyGrid map_frequencies(const MapLayout& layout) {
  return {layout.frequencies_hz.front(), layout.step_hz(), layout.frequencies_hz.size()};
}

/// At the maps' frequencies. Throws InputError unless the source fills their band.
std::vector<Complex> sent_spectrum(const MapLayout& layout, const Traces& traces, const std::string& place) {
  constexpr double weakest_share = 0.01;
  const Band band = layout.pulse.band();
  const double least_rate_hz = 2 * (layout.pulse.center_hz + layout.pulse.bandwidth_hz);
  const std::string named =
      fmt::format("the model's band, {:g} to {:g} GHz", band.low_hz / gigahertz, band.high_hz / gigahertz);
  if (traces.interval_s * least_rate_hz > 1) {
    throw InputError(place,
                     fmt::format("{:.3g} GS/s cannot hold {}", 1 / traces.interval_s / gigahertz, named),
                     fmt::format("sample at {:.3g} GS/s or more, and check the unit of the times",
                                 1.005 * least_rate_hz / gigahertz));
  }
  std::vector<Complex> spectrum =
      SpectrumSampler(traces.samples(), traces.interval_s, map_frequencies(layout))(traces.source);
  double energy = 0;
  for (const double value : traces.source) energy += value * value * traces.interval_s;
  // By Parseval's theorem, against a spectrum that has all its energy in the band.
  const double least = weakest_share * energy / (2 * layout.pulse.bandwidth_hz);
  if (!std::ranges::all_of(spectrum, [least](Complex value) { return std::norm(value) > least; }))
    throw InputError(place, "/source/waveform does not fill " + named,
                     "store what was sent, or train a model with this [pulse]");
  return spectrum;
}

struct PulseSearch {
  double peak_s = 0;
  double noise_per_s = 0;  ///< The variance that each second of trace adds to its spectrum.
};

/// From the envelopes behind a matched filter: the peak of their sum, and the level of their quietest tenth.
/// With the trace that was `sent`, the peak is at the delay from that, modulo the traces' duration.
PulseSearch find_pulse(const Pulse& pulse, const std::vector<std::vector<double>>& signals, double interval_s,
                       std::span<const double> sent = {}) {
  constexpr double quiet_share = 0.1;
  const double duration_s = interval_s * static_cast<double>(signals.front().size());
  const auto half = static_cast<std::size_t>(std::ceil(pulse.bandwidth_hz * duration_s));
  const FrequencyGrid band{pulse.center_hz - static_cast<double>(half) / duration_s, 1 / duration_s,
                           2 * half};
  const SpectrumSampler sampler(signals.front().size(), interval_s, band);
  std::vector<double> filter(band.count), total(2 * band.count), powers;
  double filter_power = 0;
  for (std::size_t k = 0; k < band.count; ++k) {
    filter[k] = band.at_hz(k) > 0
                    ? std::exp(-2 * std::pow(pi * pulse.sigma_s() * (band.at_hz(k) - pulse.center_hz), 2))
                    : 0;
    filter_power += filter[k] * filter[k];
  }
  const std::vector<Complex> of_sent = sampler(sent);
  std::vector<Complex> envelope(total.size());
  for (const std::vector<double>& signal : signals) {
    std::vector<Complex> spectrum = sampler(signal);
    for (std::size_t k = 0; k < band.count; ++k)
      spectrum[k] *= std::polar(filter[k], sent.empty() ? 0 : -std::arg(of_sent[k]));
    spectrum.resize(total.size());
    inverse_fft(spectrum, envelope);
    for (std::size_t n = 0; n < total.size(); ++n) total[n] += powers.emplace_back(std::norm(envelope[n]));
  }
  const auto quiet =
      powers.begin() + static_cast<std::ptrdiff_t>(quiet_share * static_cast<double>(powers.size()));
  std::ranges::nth_element(powers, quiet);
  return {duration_s * static_cast<double>(std::ranges::max_element(total) - total.begin()) /
              static_cast<double>(total.size()),
          *quiet / -std::log1p(-quiet_share) / filter_power / duration_s};
}

/// No pulse from within the maps takes longer.
double longest_delay_s(const MapLayout& layout) {
  const Eigen::Vector3d low_m = as_vector(layout.lattice.origin_m);
  const VoxelIndex& shape = layout.lattice.shape;
  const Eigen::Vector3d high_m =
      as_vector(layout.lattice.point_m({shape[0] - 1, shape[1] - 1, shape[2] - 1}));
  double farthest_m = 0;
  for (const MapChannel& channel : layout.channels) {
    const Eigen::Vector3d at_m = as_vector(channel.position_m);
    farthest_m = std::max(farthest_m, (at_m - low_m).cwiseMax(high_m - at_m).norm());
  }
  return std::max(1 / layout.step_hz(), farthest_m / (layout.shortest_wave_m * layout.pulse.band().high_hz));
}

}  // namespace

ArrayReception reception_of_traces(const MapLayout& layout, const Traces& traces, const std::string& place) {
  const std::vector<std::size_t> numbers = recorded_receivers(layout, traces, place);
  const std::vector<Complex> sent = sent_spectrum(layout, traces, place);
  ArrayReception reception{ChannelSpectra(layout.channels.size() * sent.size())};
  std::vector<std::vector<double>> signals;
  for (std::size_t channel = 0; channel < layout.channels.size(); ++channel) {
    const Vec3& along = layout.channels[channel].direction;
    std::vector<double> signal(traces.samples());
    std::ranges::transform(
        traces.receivers[numbers[layout.channels[channel].receiver]].e_v_per_m, signal.begin(),
        [&](const auto& e) { return e[0] * along[0] + e[1] * along[1] + e[2] * along[2]; });
    if (std::ranges::all_of(signal, [](double value) { return value == 0; })) continue;  // A dead receiver.
    signals.push_back(std::move(signal));
    reception.channels.push_back(channel);
  }
  if (signals.empty()) return reception;

  const PulseSearch found = find_pulse(layout.pulse, signals, traces.interval_s);
  const double delay_s = find_pulse(layout.pulse, signals, traces.interval_s, traces.source).peak_s;
  const double early_s = traces.interval_s * static_cast<double>(traces.samples()) - delay_s;
  reception.is_off_schedule = delay_s > longest_delay_s(layout) && early_s > 0.5 / layout.pulse.bandwidth_hz;
  const auto samples_in = [&](double time_s) {
    return std::min(traces.samples(), static_cast<std::size_t>(std::max(0.0, time_s) / traces.interval_s));
  };
  const std::size_t length = samples_in(listening_time_s(layout));
  const std::size_t first = std::min(
      samples_in(found.peak_s - layout.pulse.delay_s() - 0.2 / layout.step_hz()), traces.samples() - length);
  const SpectrumSampler sampler(length, traces.interval_s, map_frequencies(layout));
  for (std::size_t i = 0; i < signals.size(); ++i) {
    const std::vector<Complex> spectrum = sampler(std::span(signals[i]).subspan(first));
    for (std::size_t k = 0; k < sent.size(); ++k) {
      reception.spectra[reception.channels[i] * sent.size() + k] =
          spectrum[k] / sent[k] *
          std::polar(1.0,
                     -2 * pi * layout.frequencies_hz[k] * traces.interval_s * static_cast<double>(first));
    }
  }
  const std::size_t middle = sent.size() / 2;
  reception.noise = found.noise_per_s * traces.interval_s * static_cast<double>(length) *
                    std::norm(pulse_weights(layout)[middle] / sent[middle]);
  return reception;
}

}  // namespace endorange
