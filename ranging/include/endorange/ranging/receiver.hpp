#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "endorange/postproc/spectrum.hpp"
#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/support/pulse.hpp"
#include "endorange/support/random.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// The time axis that every estimator sees, whatever a simulation's own step and length were.
/// Time 0 is the start of the simulation.
struct ReceiverWindow {
  double interval_s = 0;
  std::size_t samples = 0;

  [[nodiscard]] double duration_s() const { return interval_s * static_cast<double>(samples); }
};

/// Long enough for the pulse to cross this much water and air, and to ring down.
[[nodiscard]] ReceiverWindow receiver_window(const Pulse& pulse, double max_depth_m, double max_air_path_m);

/// What arrives at one receiver, in its band, when the link budget's energy is sent.
struct FieldSpectra {
  std::array<std::vector<Complex>, 3> e;  ///< In V·s/m.
  std::array<std::vector<Complex>, 3> h;  ///< In A·s/m.
};

/// Turns stored fields into the |E × H| of a real receiver: band-limited, noisy and jittered.
/// Noise is drawn at the window's own frequencies, so no property of the simulation's time axis enters it.
class ReceiverModel {
 public:
  ReceiverModel(const Pulse& pulse, const ReceiverWindow& window, const NoiseSettings& noise,
                bool matched_filter);

  [[nodiscard]] const ReceiverWindow& window() const { return window_; }
  [[nodiscard]] const Pulse& sent_pulse() const { return pulse_; }
  [[nodiscard]] bool noisy() const { return noise_.enabled; }

  /// The sent pulse as it would leave this receiver's filter.
  [[nodiscard]] Pulse filtered_pulse() const;

  /// One for each receiver. `pulse_energy_j` is what the simulation sent.
  [[nodiscard]] std::vector<FieldSpectra> spectra(const Traces& traces, double pulse_energy_j) const;

  /// Received energy over N₀.
  [[nodiscard]] double snr_db(const FieldSpectra& fields) const;

  /// |E × H| over the window, in W/m², with one draw of noise and jitter if those are on.
  [[nodiscard]] std::vector<double> receive(const FieldSpectra& fields, RandomEngine& random) const;

 private:
  /// The filter's gains, delayed by one draw of the jitter.
  [[nodiscard]] std::vector<Complex> response(RandomEngine& random) const;

  Pulse pulse_;
  ReceiverWindow window_;
  NoiseSettings noise_;
  bool matched_filter_;
  double field_noise_;  ///< N₀ as a one-sided density of E, in (V/m)²/Hz.
  std::size_t first_bin_;
  FrequencyGrid band_;
  std::vector<double> gains_;
};

}  // namespace endorange
