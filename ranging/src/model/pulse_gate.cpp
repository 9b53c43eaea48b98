#include "model/pulse_gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace endorange {

PulseGate::PulseGate(const ReceiverModel& model, double interval_s, std::size_t samples)
    : pulse_(model.sent_pulse()),
      band_(model.band()),
      interval_s_(interval_s),
      samples_(static_cast<std::size_t>(
          std::min(static_cast<double>(samples), model.window().duration_s() / interval_s))),
      sampler_(samples_, interval_s, band_) {}

// The peak of a running sum at the carrier, about as long as the pulse: nearly a matched filter.
std::size_t PulseGate::peak(std::span<const double> trace) const {
  constexpr double summed_sigmas = 2.5;
  const auto length = static_cast<std::size_t>(
      std::min(summed_sigmas * pulse_.sigma_s() / interval_s_, static_cast<double>(samples_)));
  const double turn_rad = 2 * pi * pulse_.center_hz * interval_s_;
  const Complex turn = std::polar(1.0, turn_rad),
                whole_turn = std::polar(1.0, turn_rad * static_cast<double>(length));
  Complex sum;
  double highest = 0;
  std::size_t end = 0;
  for (std::size_t n = 0; n < trace.size(); ++n) {
    sum = sum * turn + trace[n] - (n >= length ? trace[n - length] * whole_turn : 0);
    if (std::norm(sum) <= highest) continue;
    highest = std::norm(sum);
    end = n;
  }
  return end - std::min(end, length / 2);
}

std::size_t PulseGate::first_sample(std::span<const double> trace) const {
  constexpr double share_before_peak = 0.4;
  if (trace.size() <= samples_) return 0;
  const std::size_t centre = peak(trace);
  const auto before = static_cast<std::size_t>(share_before_peak * static_cast<double>(samples_));
  return std::min(centre - std::min(centre, before), trace.size() - samples_);
}

std::vector<Complex> PulseGate::spectrum(std::span<const double> trace, std::size_t first) const {
  std::vector<Complex> values = sampler_(trace.subspan(first));
  shift_spectrum(values, band_, 1, static_cast<double>(first) * interval_s_);
  for (std::size_t k = 0; k < band_.count; ++k) {
    if (2 * band_.at_hz(k) * interval_s_ >= 1) values[k] = 0;
  }
  return values;
}

void check_sampling(const Pulse& pulse, double interval_s, const std::string& place) {
  // Any slower, and the top of the pulse folds back into the band.
  const double least_rate_hz = 2 * (pulse.center_hz + pulse.bandwidth_hz);
  if (interval_s * least_rate_hz <= 1) return;
  throw InputError(
      place,
      fmt::format("{:.3g} GS/s cannot hold the model's band, {:g} to {:g} GHz", 1 / interval_s / gigahertz,
                  pulse.band().low_hz / gigahertz, pulse.band().high_hz / gigahertz),
      fmt::format("sample at {:.3g} GS/s or more, and check the unit of the times",
                  1.005 * least_rate_hz / gigahertz));
}

std::vector<Complex> tempered_quotient(std::vector<Complex> numerator,
                                       const std::vector<Complex>& denominator) {
  double floor = std::numeric_limits<double>::min();
  for (const Complex& value : denominator) floor = std::max(floor, 1e-10 * std::norm(value));
  for (std::size_t k = 0; k < numerator.size(); ++k)
    numerator[k] *= std::conj(denominator[k]) / (std::norm(denominator[k]) + floor);
  return numerator;
}

}  // namespace endorange
