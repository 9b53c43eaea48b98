#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "endorange/solver/layered.hpp"
#include "endorange/support/errors.hpp"
#include "layered/stack.hpp"

namespace endorange {
namespace {

/// Before time 0, so that the pulse's leading tail does not wrap round to the end of the period.
constexpr double lead_in_sigmas = 2;
/// The pulse is 144 dB down this many bandwidths from its centre. Tissue gives some 40 dB back to the low
/// side.
constexpr double synthesis_half_width = 1.9;
constexpr int most_period_doublings = 5;
constexpr double max_synthesised_samples = 1e8;  // 2.4 GB

/// Fields by the number of their frequency, in multiples of one over the period.
using Harmonics = std::map<std::size_t, std::vector<FieldPhasors>>;

/// Harmonic 0 is a limit: in an insulator the near field grows as fast as the pulse's spectrum falls.
double harmonic_hz(std::size_t k, double period_s, const Pulse& pulse) {
  return k == 0 ? 1e-6 * pulse.center_hz : static_cast<double>(k) / period_s;
}

void add_missing_harmonics(const LayeredModel& model, const Pulse& pulse, double period_s,
                           Harmonics& harmonics) {
  const double reach_hz = synthesis_half_width * pulse.bandwidth_hz;
  if (reach_hz > pulse.center_hz && !harmonics.contains(0)) {
    harmonics[0] = layered_phasors(model, std::array{harmonic_hz(0, period_s, pulse)}).front();
  }
  std::vector<std::size_t> missing;
  std::vector<double> frequencies_hz;
  for (auto k = static_cast<std::size_t>(std::max(pulse.center_hz - reach_hz, 0.0) * period_s) + 1;
       static_cast<double>(k) < (pulse.center_hz + reach_hz) * period_s; ++k) {
    if (harmonics.contains(k)) continue;
    missing.push_back(k);
    frequencies_hz.push_back(static_cast<double>(k) / period_s);
  }
  auto phasors = layered_phasors(model, frequencies_hz);
  for (std::size_t i = 0; i < missing.size(); ++i) harmonics[missing[i]] = std::move(phasors[i]);
}

Complex centred_pulse_spectrum(const Pulse& pulse, double frequency_hz) {
  const auto lobe = [&](double detuning_hz) {
    return std::exp(-2 * std::pow(pi * pulse.sigma_s() * detuning_hz, 2));
  };
  return {0, std::sqrt(pi / 2) * pulse.sigma_s() *
                 (lobe(frequency_hz + pulse.center_hz) - lobe(frequency_hz - pulse.center_hz))};
}

/// One period of `samples`, less its first `lead_in`.
std::vector<ReceiverTrace> synthesise_period(const LayeredModel& model, const LayeredDrive& drive,
                                             const Harmonics& harmonics, std::size_t samples,
                                             std::size_t lead_in) {
  const double period_s = static_cast<double>(samples) * drive.interval_s;
  const double centre_s = static_cast<double>(lead_in) * drive.interval_s + drive.pulse.delay_s();
  std::vector<Complex> moment(samples / 2 + 1), bins(moment.size());
  for (const auto& harmonic : harmonics) {
    const double frequency_hz = harmonic_hz(harmonic.first, period_s, drive.pulse);
    moment.at(harmonic.first) =
        centred_pulse_spectrum(drive.pulse, frequency_hz) *
        std::polar(drive.peak_moment_a_m / period_s, -2 * pi * frequency_hz * centre_s);
  }
  std::vector<double> values(samples);
  const auto trace_of = [&](std::size_t receiver, std::array<Complex, 3> FieldPhasors::*field) {
    VectorTrace trace(samples - lead_in);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (const auto& [k, fields] : harmonics) bins[k] = moment[k] * (fields[receiver].*field)[axis];
      inverse_real_fft(bins, values);
      for (std::size_t n = 0; n < trace.size(); ++n) trace[n][axis] = static_cast<float>(values[lead_in + n]);
    }
    return trace;
  };
  std::vector<ReceiverTrace> receivers;
  for (std::size_t receiver = 0; receiver < model.receivers_m.size(); ++receiver) {
    receivers.push_back({model.receivers_m[receiver], trace_of(receiver, &FieldPhasors::e_v_per_m),
                         trace_of(receiver, &FieldPhasors::h_a_per_m)});
  }
  return receivers;
}

/// For each receiver, the peak of E if the whole pulse fared like the band's weakest frequency. Tissue passes
/// low frequencies far better, and their tail would otherwise drown the high ones when it is cut off.
std::vector<double> weakest_peaks(const LayeredDrive& drive, const Harmonics& harmonics, double period_s) {
  constexpr double deepest_null = 1e-3;
  const Band band = drive.pulse.band();
  std::vector<double> peaks;
  for (std::size_t receiver = 0; receiver < harmonics.begin()->second.size(); ++receiver) {
    double weakest = std::numeric_limits<double>::infinity(), strongest = 0;
    for (const auto& [k, fields] : harmonics) {
      const double frequency_hz = static_cast<double>(k) / period_s;
      if (frequency_hz < band.low_hz || frequency_hz > band.high_hz) continue;
      const auto& e = fields[receiver].e_v_per_m;
      const double size = std::sqrt(std::norm(e[0]) + std::norm(e[1]) + std::norm(e[2]));
      weakest = std::min(weakest, size);
      strongest = std::max(strongest, size);
    }
    peaks.push_back(drive.peak_moment_a_m * std::max(weakest, deepest_null * strongest));
  }
  return peaks;
}

std::size_t samples_until_quiet(const std::vector<ReceiverTrace>& receivers, const std::vector<double>& peaks,
                                double decay_db) {
  std::size_t needed = 0;
  for (std::size_t receiver = 0; receiver < receivers.size(); ++receiver) {
    const VectorTrace& field = receivers[receiver].e_v_per_m;
    const double quiet = peaks[receiver] * std::pow(10, -decay_db / 20);
    const auto last_loud = std::find_if(field.rbegin(), field.rend(), [&](const auto& e) {
      return std::max({std::abs(e[0]), std::abs(e[1]), std::abs(e[2])}) > quiet;
    });
    needed = std::max(needed, static_cast<std::size_t>(field.rend() - last_loud));
  }
  return needed;
}

}  // namespace

std::size_t expected_layered_samples(const LayeredModel& model, const LayeredDrive& drive) {
  constexpr double ringing_s = 2.5 * nanosecond;
  const Pulse& pulse = drive.pulse;
  double farthest_m = 0;
  for (const Vec3& at_m : model.receivers_m)
    farthest_m = std::max(farthest_m, std::hypot(at_m[0], at_m[1], at_m[2]));
  const double samples =
      (2 * (pulse.delay_s() + lead_in_sigmas * pulse.sigma_s()) + ringing_s +
       StackAtFrequency(model, pulse.band().low_hz).transit_s() + farthest_m / speed_of_light_m_per_s) /
      drive.interval_s;
  if (const double total = samples * static_cast<double>(model.receivers_m.size());
      total > max_synthesised_samples) {
    throw InputError("receivers",
                     fmt::format("the traces would have {:.3g} samples in all, and the limit is {:g}", total,
                                 max_synthesised_samples),
                     "use fewer or nearer receivers, or a wider pulse.bandwidth_ghz");
  }
  // Four to eight times a power of two: few lengths to plan, and all of them quick.
  const std::size_t block = std::bit_ceil(static_cast<std::size_t>(samples) + 1) / 8;
  return (static_cast<std::size_t>(samples) / block + 1) * block;
}

// A sum of harmonics repeats, so the period is doubled until the layers stop ringing within it.
Traces layered_traces(const LayeredModel& model, const LayeredDrive& drive) {
  const Pulse& pulse = drive.pulse;
  const auto samples_in = [&](double time_s) {
    return static_cast<std::size_t>(time_s / drive.interval_s) + 1;
  };
  const std::size_t lead_in = samples_in(lead_in_sigmas * pulse.sigma_s());
  const std::size_t quiet_samples = samples_in(std::min(1 / pulse.band().low_hz, 2 * pulse.sigma_s()));
  Traces traces{.interval_s = drive.interval_s, .source = {}, .ports = {}, .receivers = {}};
  Harmonics harmonics;
  std::size_t samples = expected_layered_samples(model, drive), needed = 0;
  for (int doublings = 0;; ++doublings, samples *= 2) {
    const double period_s = static_cast<double>(samples) * drive.interval_s;
    add_missing_harmonics(model, pulse, period_s, harmonics);
    traces.receivers = synthesise_period(model, drive, harmonics, samples, lead_in);
    needed =
        samples_until_quiet(traces.receivers, weakest_peaks(drive, harmonics, period_s), drive.decay_db) +
        quiet_samples;
    if (needed <= samples - lead_in || doublings == most_period_doublings ||
        static_cast<double>(samples * model.receivers_m.size()) > max_synthesised_samples) {
      break;
    }
    Harmonics renumbered;
    for (auto& [k, fields] : harmonics) renumbered[2 * k] = std::move(fields);
    harmonics = std::move(renumbered);
  }
  traces.source.resize(
      std::min(std::max(needed, samples_in(2 * pulse.delay_s()) + lead_in), samples - lead_in));
  for (std::size_t n = 0; n < traces.samples(); ++n) {
    traces.source[n] =
        drive.peak_moment_a_m * pulse.value(static_cast<double>(n) * drive.interval_s - pulse.delay_s());
  }
  for (ReceiverTrace& receiver : traces.receivers) {
    receiver.e_v_per_m.resize(traces.samples());
    receiver.h_a_per_m.resize(traces.samples());
  }
  return traces;
}

}  // namespace endorange
