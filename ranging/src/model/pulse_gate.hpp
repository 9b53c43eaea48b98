#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/ranging/receiver.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

/// Takes the receiver's window out of a record of any length and step, so that no more noise comes in than
/// in training.
class PulseGate {
 public:
  PulseGate(const ReceiverModel& model, double interval_s, std::size_t samples);

  /// The sample at the centre of the strongest pulse in `trace`.
  [[nodiscard]] std::size_t peak(std::span<const double> trace) const;

  /// Where the window should start, for the strongest pulse in `trace`.
  [[nodiscard]] std::size_t first_sample(std::span<const double> trace) const;

  /// In the receiver's band, with time counted from the record's first sample.
  [[nodiscard]] std::vector<Complex> spectrum(std::span<const double> trace, std::size_t first) const;

  [[nodiscard]] std::size_t samples() const { return samples_; }

 private:
  Pulse pulse_;
  FrequencyGrid band_;
  double interval_s_;
  std::size_t samples_;
  SpectrumSampler sampler_;
};

/// Throws InputError at `place` if this step is too long for the pulse.
void check_sampling(const Pulse& pulse, double interval_s, const std::string& place);

/// `numerator` over `denominator`, going to zero where that is 100 dB below its peak.
[[nodiscard]] std::vector<Complex> tempered_quotient(std::vector<Complex> numerator,
                                                     const std::vector<Complex>& denominator);

}  // namespace endorange
