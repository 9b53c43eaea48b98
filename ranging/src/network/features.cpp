#include "endorange/ranging/features.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace endorange {
namespace {

FrequencyGrid feature_frequencies(const FeatureSettings& settings, const Pulse& pulse) {
  // The baseband spectrum of the squared pulse is 23 dB down there.
  const double top_hz = settings.max_frequency_hz.value_or(pulse.bandwidth_hz * 15 / 14);
  return {.step_hz = top_hz / (settings.frequencies - 1),
          .count = static_cast<std::size_t>(settings.frequencies)};
}

}  // namespace

SpectralFeatures::SpectralFeatures(const FeatureSettings& settings, const ReceiverModel& receiver)
    : settings_(settings),
      sampler_(receiver.window().samples, receiver.window().interval_s,
               feature_frequencies(settings, receiver.sent_pulse())) {}

std::vector<double> SpectralFeatures::operator()(std::span<const double> poynting_w_per_m2) const {
  const std::vector<Complex> spectrum = sampler_(poynting_w_per_m2);
  // Added rather than cut at, so that the features stay smooth where the spectrum has a null.
  const double floor = std::norm(spectrum.front()) * std::pow(10, settings_.floor_db / 10) +
                       std::numeric_limits<double>::min();
  std::vector<double> features(spectrum.size());
  std::ranges::transform(spectrum, features.begin(), [&](const Complex& value) {
    if (settings_.scale == FeatureScale::linear) return std::sqrt(std::norm(value));
    return 10 / std::numbers::ln10 * std::log(std::norm(value) + floor);
  });
  return features;
}

}  // namespace endorange
