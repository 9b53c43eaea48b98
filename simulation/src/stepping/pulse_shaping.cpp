#include "endorange/simulation/pulse_shaping.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "endorange/support/fft.hpp"
#include "endorange/support/parallel.hpp"

namespace endorange {
namespace {

class ShapingFilter {
 public:
  ShapingFilter(const Pulse& wanted, const Traces& traces) {
    const auto samples_in = [&](double time_s) {
      return static_cast<std::size_t>(std::ceil(time_s / traces.interval_s));
    };
    const double later_s = shaping_delay_s(wanted);
    samples_ = traces.samples() + samples_in(2 * later_s);
    // With room for the filter's tails, which would otherwise wrap round.
    length_ = std::bit_ceil(samples_ + samples_in(wanted.delay_s()));
    for (std::size_t bin = 0; bin <= length_ / 2; ++bin) {
      const double frequency_hz =
          static_cast<double>(bin) / (static_cast<double>(length_) * traces.interval_s);
      gains_.push_back(std::polar(shaping_gain(wanted, frequency_hz) / static_cast<double>(length_),
                                  -2 * pi * frequency_hz * later_s));
    }
  }

  void apply(std::vector<double>& trace) const {
    trace.resize(length_);
    std::vector<Complex> spectrum(gains_.size());
    real_fft(trace, spectrum);
    std::ranges::transform(spectrum, gains_, spectrum.begin(), std::multiplies());
    inverse_real_fft(spectrum, trace);
    trace.resize(samples_);
  }

  void apply(VectorTrace& field) const {
    VectorTrace shaped(samples_);
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> trace(field.size());
      for (std::size_t sample = 0; sample < field.size(); ++sample) trace[sample] = field[sample][axis];
      apply(trace);
      for (std::size_t sample = 0; sample < samples_; ++sample)
        shaped[sample][axis] = static_cast<float>(trace[sample]);
    }
    field = std::move(shaped);
  }

 private:
  std::size_t samples_, length_;
  std::vector<Complex> gains_;
};

}  // namespace

Pulse simulated_pulse(const Pulse& wanted) {
  // Any wider, and it would hold low frequencies, which cross tissue better and ring for longer.
  constexpr double widest_relative_band = 0.55;
  return {wanted.center_hz, std::max(wanted.bandwidth_hz, widest_relative_band * wanted.center_hz)};
}

double shaping_gain(const Pulse& wanted, double frequency_hz) {
  return wanted.sigma_s() / simulated_pulse(wanted).sigma_s() *
         std::exp(-2 * std::pow(pi * shaping_sigma_s(wanted) * (frequency_hz - wanted.center_hz), 2));
}

double shaping_sigma_s(const Pulse& wanted) {
  return std::sqrt(std::pow(wanted.sigma_s(), 2) - std::pow(simulated_pulse(wanted).sigma_s(), 2));
}

double shaping_delay_s(const Pulse& wanted) { return wanted.delay_s() - simulated_pulse(wanted).delay_s(); }

void shape_traces(const Pulse& wanted, Traces& traces) {
  if (simulated_pulse(wanted).bandwidth_hz == wanted.bandwidth_hz) return;
  const ShapingFilter filter(wanted, traces);
  filter.apply(traces.source);
  for (PortTrace& port : traces.ports) {
    filter.apply(port.voltage_v);
    filter.apply(port.current_a);
  }
  parallel_for(traces.receivers.size(), [&](std::size_t receiver) {
    filter.apply(traces.receivers[receiver].e_v_per_m);
    filter.apply(traces.receivers[receiver].h_a_per_m);
  });
}

}  // namespace endorange
