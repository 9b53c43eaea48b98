#pragma once

#include <complex>
#include <functional>

#include "endorange/solver/simulation.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange::testing {

/// Muscle, fat and skin near 4 GHz, on the relaxation times of layered_model.
inline constexpr Medium muscle{14.93, 0.811, {37.71, 2.39}};
inline constexpr Medium fat{3.07, 0.033, {2.09, 0.44}};
inline constexpr Medium skin{11.52, 0.830, {26.52, 1.35}};

/// Short, so that tests need few steps.
inline constexpr Pulse short_pulse{4.1e9, 4e9};

inline double short_waveform(double time_s) { return short_pulse.value(time_s - short_pulse.delay_s()); }

/// Cubic cells centred on the origin, with an 8-cell PML included in `shape`, and a medium for each height.
inline Model layered_model(const Index3& shape, double cell_m,
                           const std::function<Medium(double)>& medium_at) {
  Model model;
  for (int axis = 0; axis < 3; ++axis) {
    model.grid.axes[axis] = GridAxis::uniform(-shape[axis] * cell_m / 2, cell_m, shape[axis]);
  }
  model.pml = {8, Pulse{}.band().low_hz};
  model.time_step_s = model.grid.stable_time_step_s();
  model.relaxation_times_s = {10e-12, 80e-12};
  model.sample_plane = [shape, medium_at, z = model.grid.axes[2]](int k) {
    PlaneMedia media{{medium_at(z.centre_m(k))}, {}};
    media.edges.fill(std::vector<std::uint32_t>(std::size_t{1} * shape[0] * shape[1]));
    return media;
  };
  return model;
}

inline Model uniform_model(const Index3& shape, double cell_m, const Medium& medium) {
  return layered_model(shape, cell_m, [medium](double /*z_m*/) { return medium; });
}

inline Traces run_for(const Model& model, double duration_s, const EngineOptions& options = {}) {
  Simulation simulation(model, options);
  simulation.advance(std::llround(duration_s / model.time_step_s));
  return simulation.traces();
}

inline std::vector<double> component(const VectorTrace& trace, int axis) {
  std::vector<double> values;
  for (const auto& sample : trace) values.push_back(sample[axis]);
  return values;
}

inline std::complex<double> fourier(const std::vector<double>& values, double interval_s,
                                    double frequency_hz) {
  std::complex<double> sum;
  for (std::size_t n = 0; n < values.size(); ++n) {
    sum += values[n] * std::polar(1.0, -2 * pi * frequency_hz * interval_s * static_cast<double>(n));
  }
  return sum;
}

/// The largest difference, over the largest value of `expected`.
inline double relative_difference(const VectorTrace& actual, const VectorTrace& expected) {
  float peak = 0, difference = 0;
  for (std::size_t n = 0; n < expected.size(); ++n) {
    for (int axis = 0; axis < 3; ++axis) {
      peak = std::max(peak, std::abs(expected[n][axis]));
      difference = std::max(difference, std::abs(actual.at(n)[axis] - expected[n][axis]));
    }
  }
  return difference / peak;
}

}  // namespace endorange::testing
