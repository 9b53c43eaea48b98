#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "endorange/support/fft.hpp"

namespace endorange {

/// Evenly spaced frequencies.
struct FrequencyGrid {
  double first_hz = 0;
  double step_hz = 0;
  std::size_t count = 0;

  [[nodiscard]] double at_hz(std::size_t index) const {
    return first_hz + step_hz * static_cast<double>(index);
  }
};

/// The Fourier transform ∫ x(t) exp(-2πi f t) dt at frequencies that need not be those of the trace's
/// own FFT, by the chirp-z transform. Threads may share one.
class SpectrumSampler {
 public:
  SpectrumSampler(std::size_t max_samples, double interval_s, const FrequencyGrid& frequencies);

  /// Sample n is at n * interval_s. The signal counts as zero after the trace, and after `max_samples`.
  [[nodiscard]] std::vector<Complex> operator()(std::span<const double> trace) const;

 private:
  std::vector<Complex> before_;
  std::vector<Complex> chirp_spectrum_;
  std::vector<Complex> after_;
};

}  // namespace endorange
