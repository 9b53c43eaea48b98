#include "model/time_gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "model/pulse_gate.hpp"

namespace endorange {
namespace {

/// A Tukey window, flat over its middle 60 %.
double gate_gain(double from_centre_s, double width_s) {
  constexpr double flat_share = 0.6;
  const double taper = (2 * std::abs(from_centre_s) / width_s - flat_share) / (1 - flat_share);
  return (1 + std::cos(pi * std::clamp(taper, 0.0, 1.0))) / 2;
}

void check_gate_holds_pulse(const Pulse& pulse, const TimeGate& gate, const std::string& place) {
  const double least_s = 2 / pulse.bandwidth_hz;
  if (gate.width_s >= least_s) return;
  throw InputError(place,
                   fmt::format("a gate of {:g} ns would cut the pulse itself", gate.width_s / nanosecond),
                   fmt::format("give --gate-ns a width of {:.3g} or more", 1.005 * least_s / nanosecond));
}

/// The part of a sweep that the receiver passes, under a Kaiser window that keeps its arrivals apart.
struct WindowedSweep {
  std::vector<double> hz;
  std::vector<double> weights;
  std::vector<Complex> s21;
  double widest_step_hz = 0;

  WindowedSweep(const SweptChannel& channel, const FrequencyGrid& band) {
    constexpr double kaiser_beta = 6;
    const std::vector<double>& all_hz = channel.frequencies_hz;
    const double low_hz = std::max(all_hz.front(), band.first_hz - band.step_hz),
                 high_hz = std::min(all_hz.back(), band.at_hz(band.count));
    for (std::size_t n = 0; n < all_hz.size(); ++n) {
      if (all_hz[n] < low_hz || all_hz[n] > high_hz) continue;
      const double x = 2 * (all_hz[n] - low_hz) / (high_hz - low_hz) - 1;
      const double step_hz = (all_hz[std::min(n + 1, all_hz.size() - 1)] - all_hz[n == 0 ? 0 : n - 1]) / 2;
      hz.push_back(all_hz[n]);
      weights.push_back(step_hz * std::cyl_bessel_i(0, kaiser_beta * std::sqrt(std::max(1 - x * x, 0.0))));
      s21.push_back(channel.s21[n]);
      widest_step_hz = std::max(widest_step_hz, step_hz);
    }
  }

  [[nodiscard]] double span_hz() const { return hz.back() - hz.front(); }

  /// The impulse response; with `flat`, that of a bare delay of 0.
  [[nodiscard]] Complex response(double time_s, bool flat = false) const {
    Complex sum;
    for (std::size_t n = 0; n < hz.size(); ++n)
      sum += std::polar(weights[n], 2 * pi * hz[n] * time_s) * (flat ? 1 : s21[n]);
    return sum;
  }

  /// Arrivals repeat at one over the step. Of those, this is the one just below 0 or after it.
  [[nodiscard]] double strongest_arrival_s() const {
    constexpr double share_before_zero = 0.1;
    const double step_hz = span_hz() / static_cast<double>(hz.size() - 1);
    std::vector<Complex> spectrum(std::bit_ceil(16 * hz.size())), trace(spectrum.size());
    for (std::size_t n = 0; n < hz.size(); ++n)
      spectrum[static_cast<std::size_t>(std::lround((hz[n] - hz.front()) / step_hz))] += weights[n] * s21[n];
    inverse_fft(spectrum, trace);
    const auto peak = std::ranges::max_element(trace, {}, [](Complex value) { return std::norm(value); });
    const double share = static_cast<double>(peak - trace.begin()) / static_cast<double>(trace.size());
    return (share > 1 - share_before_zero ? share - 1 : share) / step_hz;
  }
};

}  // namespace

// Dividing by what window and gate do to a bare delay restores the edges of the sweep.
std::vector<Complex> gated_sweep(const ReceiverModel& model, const TimeGate& gate,
                                 const SweptChannel& channel, const std::string& place) {
  check_gate_holds_pulse(model.sent_pulse(), gate, place);
  const WindowedSweep sweep(channel, model.band());
  if (gate.width_s * sweep.widest_step_hz > 1) {
    throw InputError(place,
                     fmt::format("its arrivals repeat every {:.3g} ns, within a gate of {:g} ns",
                                 1 / sweep.widest_step_hz / nanosecond, gate.width_s / nanosecond),
                     "sweep in finer steps, or narrow --gate-ns");
  }
  const double centre_s = gate.centre_s ? *gate.centre_s : sweep.strongest_arrival_s();
  const auto count = static_cast<std::size_t>(4 * sweep.span_hz() * gate.width_s) + 1;
  const auto offset_s = [&](std::size_t n) {
    return gate.width_s * ((static_cast<double>(n) + 0.5) / static_cast<double>(count) - 0.5);
  };
  std::vector<Complex> kept(count), bare(count);
  for (std::size_t n = 0; n < count; ++n)
    kept[n] = gate_gain(offset_s(n), gate.width_s) * sweep.response(centre_s + offset_s(n));
  for (std::size_t n = 0; n < count; ++n)
    bare[n] = gate_gain(offset_s(n), gate.width_s) * sweep.response(offset_s(n), true);
  std::vector<Complex> values(model.band().count);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double hz = model.band().at_hz(k);
    Complex measured, of_delay;
    for (std::size_t n = 0; n < count; ++n) {
      const Complex turn = std::polar(1.0, -2 * pi * hz * offset_s(n));
      measured += kept[n] * turn;
      of_delay += bare[n] * turn;
    }
    values[k] = measured / of_delay * std::polar(1.0, -2 * pi * hz * centre_s);
  }
  return values;
}

void apply_gate(const ReceiverModel& model, const TimeGate& gate, TimedChannel& channel,
                const std::string& place) {
  check_gate_holds_pulse(model.sent_pulse(), gate, place);
  const auto time_s = [&](std::size_t n) {
    return channel.start_s + static_cast<double>(n) * channel.interval_s;
  };
  const double centre_s =
      gate.centre_s
          ? *gate.centre_s
          : time_s(PulseGate(model, channel.interval_s, channel.samples.size()).peak(channel.samples));
  if (centre_s < channel.start_s || centre_s > time_s(channel.samples.size())) {
    throw InputError(place,
                     fmt::format("it was recorded from {:.4g} to {:.4g} ns, and the gate is around {:g} ns",
                                 channel.start_s / nanosecond, time_s(channel.samples.size()) / nanosecond,
                                 centre_s / nanosecond),
                     "give --gate-ns in the record's own times");
  }
  for (std::size_t n = 0; n < channel.samples.size(); ++n)
    channel.samples[n] *= gate_gain(time_s(n) - centre_s, gate.width_s);
}

}  // namespace endorange
