#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "endorange/support/fft.hpp"
#include "endorange/support/run.hpp"

namespace endorange {

/// A network analyser's S21, at rising frequencies.
struct SweptChannel {
  std::vector<double> frequencies_hz;
  std::vector<Complex> s21;
};

/// An oscilloscope's trace, in any unit. Time 0 is the trigger.
struct TimedChannel {
  double start_s = 0;
  double interval_s = 0;
  std::vector<double> samples;
};

using LabChannel = std::variant<SweptChannel, TimedChannel>;

/// One channel for each of the model's receivers, in their order.
struct LabMeasurement {
  std::string place;
  std::vector<LabChannel> channels;
};

/// A measurement with the implant at a known depth.
struct LabReference {
  double depth_m = 0;
  LabMeasurement measured;
  std::optional<Run> simulated;   ///< The same body and depth, if the body is known.
  std::string simulated_place{};  ///< For messages.
};

}  // namespace endorange
