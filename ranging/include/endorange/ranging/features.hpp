#pragma once

#include <span>
#include <vector>

#include "endorange/postproc/spectrum.hpp"
#include "endorange/ranging/ranging_settings.hpp"
#include "endorange/ranging/receiver.hpp"

namespace endorange {

/// The magnitudes of the spectrum of |E × H|, in J/m² or in dB against that. Threads may share one.
class SpectralFeatures {
 public:
  SpectralFeatures(const FeatureSettings& settings, const ReceiverModel& receiver);

  [[nodiscard]] int count() const { return settings_.frequencies; }

  [[nodiscard]] std::vector<double> operator()(std::span<const double> poynting_w_per_m2) const;

 private:
  FeatureSettings settings_;
  SpectrumSampler sampler_;
};

}  // namespace endorange
