#pragma once

#include <string>
#include <vector>

#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/support/field_maps.hpp"
#include "endorange/support/random.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// A fix needs so many channels, or all if there are fewer, with this signal-to-noise ratio.
inline constexpr std::size_t channels_for_a_fix = 4;
inline constexpr double least_channel_snr = 10;

/// Of the implant's frequency response, and of each channel's, from one of the maps' frequencies to the next.
/// Test bodies share a solver with the maps, and without this an estimator would trust detail that nothing
/// else repeats.
inline constexpr double response_ripple = 0.015;

/// What the receivers took from one transmission, on any scale.
struct ArrayReception {
  ChannelSpectra spectra;
  double noise =
      0;  ///< The variance of a value at the pulse's centre. Elsewhere, divide by the pulse's power.
  std::vector<std::size_t> channels{};  ///< Those that work, rising.
  /// The pulse came earlier or later than any that was sent on time. The spectra cannot show that: to them,
  /// delays that differ by 1 / MapLayout::step_hz() are alike.
  bool is_off_schedule = false;

  /// Received energy over the noise's density, less what the noise itself adds.
  [[nodiscard]] double snr(const MapLayout& layout, std::size_t channel) const;
  [[nodiscard]] bool is_strong_enough(const MapLayout& layout) const;
};

/// The pulse's spectrum at each of the maps' frequencies, as a share of its peak.
[[nodiscard]] std::vector<double> pulse_weights(const MapLayout& layout);

/// ArrayReception::noise for spectra on the maps' scale.
[[nodiscard]] double thermal_noise(const MapLayout& layout, const NoiseSettings& noise);

/// With that ripple, the errors of `noise`, any gain and carrier phase and, without a common clock, any
/// delay.
[[nodiscard]] ArrayReception draw_reception(const MapLayout& layout, const ChannelSpectra& spectra,
                                            const NoiseSettings& noise, bool has_common_clock,
                                            RandomEngine& random);

/// Finds the pulse and the noise's level in recorded traces. Throws InputError at `place` if they are of
/// other receivers or another band.
[[nodiscard]] ArrayReception reception_of_traces(const MapLayout& layout, const Traces& traces,
                                                 const std::string& place);

/// For which the receivers listen: the pulse, and all delays that the maps' frequencies tell apart.
[[nodiscard]] inline double listening_time_s(const MapLayout& layout) {
  return 2 * layout.pulse.delay_s() + 1 / layout.step_hz();
}

}  // namespace endorange
