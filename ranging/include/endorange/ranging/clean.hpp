#pragma once

#include <span>
#include <vector>

#include "endorange/ranging/estimates.hpp"
#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/ranging/receiver.hpp"

namespace endorange {

/// Splits a trace into delayed copies of a template. Threads may share one.
class Clean {
 public:
  Clean(const CleanSettings& settings, const ReceiverModel& receiver);

  /// In the order found, and never empty: a silent trace gives one path of amplitude 0.
  [[nodiscard]] std::vector<ChannelPath> profile(std::span<const double> trace) const;

  /// The delay of the strongest path or of the first, as the settings say.
  [[nodiscard]] double arrival_s(std::span<const double> trace) const;

 private:
  CleanSettings settings_;
  ReceiverWindow window_;
  double source_delay_s_;
  // Spectra, scaled so that the template's autocorrelation peaks at 1.
  std::vector<double> autocorrelation_;
  std::vector<Complex> correlator_;
};

}  // namespace endorange
