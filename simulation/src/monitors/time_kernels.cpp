#include "monitors/time_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>

#include "endorange/simulation/pulse_shaping.hpp"

namespace endorange {
namespace {

/// A Gaussian is 80 dB down at this many standard deviations.
constexpr double gaussian_reach = 4.3;
/// Of the top frequency. A snapshot's filter falls to zero over at least this, before the first alias.
constexpr double least_transition = 0.4;
constexpr int most_steps_per_sample = 96;

double top_of_spectrum_hz(const Pulse& pulse) {
  return pulse.center_hz + gaussian_reach / (2 * pi * pulse.sigma_s());
}

}  // namespace

TimeKernels::TimeKernels(const Pulse& wanted, double time_step_s, double highest_hz, bool has_snapshots)
    : wanted_(wanted), simulated_(simulated_pulse(wanted)), top_hz_(top_of_spectrum_hz(simulated_)) {
  const double rate_hz = top_hz_ + (has_snapshots ? (1 + least_transition) * top_hz_ : highest_hz);
  steps_per_sample_ =
      static_cast<int>(std::clamp<double>(1 / (rate_hz * time_step_s), 1, most_steps_per_sample));
  interval_s_ = steps_per_sample_ * time_step_s;
}

std::vector<Waveform> TimeKernels::fourier(std::span<const double> frequencies_hz) const {
  std::vector<Waveform> kernels;
  const double weight = interval_s_ / fourier_unit_s();
  for (const double frequency_hz : frequencies_hz) {
    const double omega = 2 * pi * frequency_hz;
    kernels.emplace_back([=](double time_s) { return weight * std::cos(omega * time_s); });
    kernels.emplace_back([=](double time_s) { return -weight * std::sin(omega * time_s); });
  }
  return kernels;
}

double TimeKernels::snapshot_reach_s() const {
  constexpr double transitions = 4;
  return gaussian_reach * shaping_sigma_s(wanted_) + transitions / (least_transition * top_hz_);
}

// The impulse response of the filter that shapes the traces, with a low pass that also bridges the samples.
std::vector<Waveform> TimeKernels::snapshots(std::span<const double> times_s) const {
  constexpr int points = 256;
  const double stop_hz = (1 + least_transition) * top_hz_;
  const double half_width_hz = std::min(stop_hz, gaussian_reach / (2 * pi * shaping_sigma_s(wanted_)));
  const double first_hz = std::max(0.0, wanted_.center_hz - half_width_hz);
  const double step_hz = (std::min(stop_hz, wanted_.center_hz + half_width_hz) - first_hz) / points;
  const auto gains = std::make_shared<std::vector<double>>();
  for (int point = 0; point < points; ++point) {
    const double frequency_hz = first_hz + (point + 0.5) * step_hz;
    const double into_transition = std::max(0.0, (frequency_hz - top_hz_) / (stop_hz - top_hz_));
    gains->push_back(2 * step_hz * interval_s_ * shaping_gain(wanted_, frequency_hz) *
                     std::pow(std::cos(pi / 2 * into_transition), 2));
  }
  std::vector<Waveform> kernels;
  for (const double snapshot_s : times_s) {
    const double centre_s = snapshot_s - shaping_delay_s(wanted_), reach_s = snapshot_reach_s();
    kernels.emplace_back([=](double time_s) {
      const double radians_per_hz = 2 * pi * (centre_s - time_s);
      if (std::abs(centre_s - time_s) > reach_s) return 0.0;
      const std::complex<double> turn = std::polar(1.0, radians_per_hz * step_hz);
      std::complex<double> phasor = std::polar(1.0, radians_per_hz * (first_hz + step_hz / 2));
      double response = 0;
      for (const double gain : *gains) {
        response += gain * phasor.real();
        phasor *= turn;
      }
      return response;
    });
  }
  return kernels;
}

double TimeKernels::needed_s(double snapshot_s) const {
  return snapshot_s - shaping_delay_s(wanted_) + snapshot_reach_s();
}

}  // namespace endorange
