#include "endorange/nlos/radio_features.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace endorange {
namespace {

double milliwatts_in_dbm(double power_mw) { return 10 * std::log10(power_mw); }

double summed_squares(std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// The third and fourth standardised moments.
std::array<double, 2> skewness_and_kurtosis(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  std::array<double, 3> moments{};
  for (const double value : values) {
    double power = value - mean;
    for (double& moment : moments) moment += (power *= value - mean) / count;
  }
  return {moments[1] / std::pow(moments[0], 1.5), moments[2] / (moments[0] * moments[0])};
}

}  // namespace

double dw1000_count_amplitude(double preamble_count, int prf_mhz) {
  const double offset_db = prf_mhz == 16 ? 113.77 : 121.74;
  return std::pow(10, -offset_db / 20) / preamble_count;
}

std::array<double, power_feature_count> dw1000_powers(const Dw1000Registers& registers, int prf_mhz) {
  constexpr double cir_power_unit = 1 << 17;
  const double count_mw = std::pow(dw1000_count_amplitude(registers.preamble_count, prf_mhz), 2);
  const double total_dbm = milliwatts_in_dbm(registers.cir_power * cir_power_unit * count_mw);
  const double first_path_dbm = milliwatts_in_dbm(summed_squares(registers.first_path_amplitudes) * count_mw);
  return {total_dbm, first_path_dbm, total_dbm - first_path_dbm};
}

std::size_t impulse_start(std::span<const double> amplitudes) {
  // Noise has Rayleigh's distribution, and passes eight times its lower quartile once in 10^8 samples.
  constexpr double quartiles_above_noise = 8;
  std::vector<double> sorted(amplitudes.begin(), amplitudes.end());
  const auto quartile = sorted.begin() + std::ssize(sorted) / 4;
  std::ranges::nth_element(sorted, quartile);
  const double peak = std::ranges::max(amplitudes);
  const double level = std::clamp(quartiles_above_noise * *quartile, peak / 10, peak / 2);
  const auto first =
      std::ranges::find_if(amplitudes, [level](double amplitude) { return amplitude >= level; });
  return std::max<std::ptrdiff_t>(first - amplitudes.begin() - 1, 0);
}

std::array<double, radio_feature_names.size()> impulse_features(std::span<const double> amplitudes,
                                                                std::size_t start,
                                                                const ImpulseSampling& sampling) {
  if (start >= amplitudes.size() || amplitudes.size() - start <= sampling.first_path_samples) {
    std::array<double, radio_feature_names.size()> unknown{};
    unknown.fill(std::numeric_limits<double>::quiet_NaN());
    return unknown;
  }
  const auto window = amplitudes.subspan(start, std::min(sampling.window_samples, amplitudes.size() - start));
  const double total_mw = summed_squares(window);
  double mean = 0;
  for (std::size_t n = 0; n < window.size(); ++n)
    mean += static_cast<double>(n) * window[n] * window[n] / total_mw;
  double variance = 0;
  for (std::size_t n = 0; n < window.size(); ++n)
    variance += std::pow((static_cast<double>(n) - mean) * window[n], 2) / total_mw;
  const auto peak = std::ranges::max_element(window);
  const double total_dbm = milliwatts_in_dbm(total_mw);
  const double first_path_dbm =
      milliwatts_in_dbm(summed_squares(window.subspan(1, sampling.first_path_samples)));
  const double interval_ns = sampling.interval_s * 1e9;
  const auto [skewness, kurtosis] = skewness_and_kurtosis(window);
  return {total_dbm,
          first_path_dbm,
          total_dbm - first_path_dbm,
          milliwatts_in_dbm(*peak * *peak),
          static_cast<double>(peak - window.begin()) * interval_ns,
          mean * interval_ns,
          std::sqrt(variance) * interval_ns,
          skewness,
          kurtosis};
}

}  // namespace endorange
