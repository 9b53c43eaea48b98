#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace endorange {

inline constexpr const char* total_power_name = "total_power_dbm";
inline constexpr const char* first_path_power_name = "first_path_power_dbm";
inline constexpr const char* power_difference_name = "power_difference_db";

/// The three powers, and then the shape of the impulse response.
inline constexpr std::array<const char*, 9> radio_feature_names{
    total_power_name, first_path_power_name, power_difference_name, "peak_power_dbm",
    "rise_time_ns",   "mean_delay_ns",       "delay_spread_ns",     "skewness",
    "kurtosis"};
inline constexpr std::size_t power_feature_count = 3;

/// In raw counts.
struct Dw1000Registers {
  std::array<double, 3> first_path_amplitudes{};
  double cir_power = 0;
  double preamble_count = 0;
};

/// The amplitude in √mW of one count of a DW1000's impulse response. The PRF is 16 or 64 MHz.
[[nodiscard]] double dw1000_count_amplitude(double preamble_count, int prf_mhz);

/// The first three radio features, by the maker's formulas. Not finite where the registers are zero.
[[nodiscard]] std::array<double, power_feature_count> dw1000_powers(const Dw1000Registers& registers,
                                                                    int prf_mhz);

/// The defaults are a DW1000's.
struct ImpulseSampling {
  double interval_s = 1 / 998.4e6;
  std::size_t first_path_samples = 3;
  std::size_t window_samples = 128;  ///< From the start on; what lies outside is taken for noise.
};

/// The last sample before the response first rises above its noise, and to within 20 dB of its peak.
[[nodiscard]] std::size_t impulse_start(std::span<const double> amplitudes);

/// All radio features of magnitudes whose squares add up to the power in mW. The first path follows sample
/// `start`, from which delays count. Not finite if the window is empty or silent.
[[nodiscard]] std::array<double, radio_feature_names.size()> impulse_features(
    std::span<const double> amplitudes, std::size_t start, const ImpulseSampling& sampling);

}  // namespace endorange
