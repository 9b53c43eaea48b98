#pragma once

#include <span>
#include <vector>

#include "endorange/solver/model.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

/// The kernels of a run's monitors, and the rate at which they need the fields.
class TimeKernels {
 public:
  /// `wanted` is the case's pulse, and `highest_hz` the highest frequency that any monitor asks for.
  TimeKernels(const Pulse& wanted, double time_step_s, double highest_hz, bool has_snapshots);

  [[nodiscard]] int steps_per_sample() const { return steps_per_sample_; }

  /// For each frequency, the real and then the imaginary part of the Fourier transform over fourier_unit_s().
  [[nodiscard]] std::vector<Waveform> fourier(std::span<const double> frequencies_hz) const;
  /// Keeps the sums near the size of the fields.
  [[nodiscard]] double fourier_unit_s() const { return simulated_.sigma_s(); }

  /// For each time, what the fields of the wanted pulse are then.
  [[nodiscard]] std::vector<Waveform> snapshots(std::span<const double> times_s) const;
  /// How long the simulation must last for a snapshot.
  [[nodiscard]] double needed_s(double snapshot_s) const;

 private:
  [[nodiscard]] double snapshot_reach_s() const;

  Pulse wanted_, simulated_;
  double top_hz_;  ///< Above it the fields hold nothing.
  int steps_per_sample_;
  double interval_s_;
};

}  // namespace endorange
