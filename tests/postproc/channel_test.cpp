#include "endorange/postproc/channel.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "endorange/postproc/scattering.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {
namespace {

namespace tt = boost::test_tools;

constexpr double channel_interval_s = 8e-12;

/// A source of 1 W for each unit squared, and at the receiver plane waves of these amplitudes and delays.
Traces plane_wave_paths(const std::vector<std::pair<double, double>>& paths) {
  const Pulse pulse;
  Traces traces{.interval_s = channel_interval_s, .source = {}, .ports = {}, .receivers = {ReceiverTrace{}}};
  for (int n = 0; n < 2000; ++n) {
    const double time_s = n * channel_interval_s - pulse.delay_s();
    double e = 0;
    for (const auto& [amplitude, delay_s] : paths) e += amplitude * pulse.value(time_s - delay_s);
    traces.source.push_back(pulse.value(time_s));
    traces.receivers[0].e_v_per_m.push_back({static_cast<float>(e), 0, 0});
    traces.receivers[0].h_a_per_m.push_back({0, static_cast<float>(e / vacuum_impedance_ohm), 0});
  }
  return traces;
}

const double unit_pulse_energy_j = std::sqrt(pi) * Pulse{}.sigma_s() / 2;

}  // namespace

BOOST_AUTO_TEST_SUITE(channel)

// The tolerances are those of single precision.
BOOST_AUTO_TEST_CASE(a_plane_wave_has_the_loss_of_its_power_density_and_no_spread) {
  const Traces traces = plane_wave_paths({{0.2, 1.5e-9}});
  const double expected_db = -10 * std::log10(0.2 * 0.2 / vacuum_impedance_ohm);
  const ChannelFigures figures = channel_figures(traces, unit_pulse_energy_j).at(0);
  BOOST_TEST(figures.path_loss_db == expected_db, tt::tolerance(1e-6));
  BOOST_TEST(figures.delay_s == 1.5e-9, tt::tolerance(1e-6));
  BOOST_TEST(figures.delay_spread_s < 1e-12);
  for (const double loss_db : path_loss_spectrum_db(traces, unit_pulse_energy_j, 0, {3.4e9, 0.35e9, 5}))
    BOOST_TEST(loss_db == expected_db, tt::tolerance(1e-5));
}

BOOST_AUTO_TEST_CASE(two_paths_have_the_spread_of_their_powers_and_a_ripple_in_frequency) {
  const Traces traces = plane_wave_paths({{1, 1e-9}, {0.5, 6e-9}});
  const ChannelFigures figures = channel_figures(traces, unit_pulse_energy_j).at(0);
  BOOST_TEST(figures.delay_s == 2e-9, tt::tolerance(1e-5));
  BOOST_TEST(figures.delay_spread_s == 5e-9 * std::sqrt(0.8 * 0.2), tt::tolerance(1e-5));
  // They add at 4 GHz, and subtract at 4.1.
  const auto losses_db = path_loss_spectrum_db(traces, unit_pulse_energy_j, 0, {4e9, 0.1e9, 2});
  BOOST_TEST(losses_db[1] - losses_db[0] == 20 * std::log10(3.0), tt::tolerance(1e-4));
}

BOOST_AUTO_TEST_CASE(overlapping_paths_have_the_spread_of_their_transfer_function) {
  constexpr double echo = -0.4, later_s = 0.15e-9;
  double power = 0, first = 0, second = 0;
  for (int step = 0; step < 800; ++step) {
    const double hz = 1e7 * step, weight = std::pow(10, -std::pow((hz - 4.1e9) / 0.7e9, 2));
    const Complex late = echo * std::polar(1.0, -2 * pi * hz * later_s);
    power += weight * std::norm(1.0 + late);
    first += weight * (later_s * late * std::conj(1.0 + late)).real();
    second += weight * std::norm(later_s * late);
  }
  const Traces traces = plane_wave_paths({{1, 1e-9}, {echo, 1e-9 + later_s}});
  // The pulse's own variance is 30 times the result's, and is cut off 88 dB down.
  BOOST_TEST(channel_figures(traces, unit_pulse_energy_j).at(0).delay_spread_s ==
                 std::sqrt(second / power - std::pow(first / power, 2)),
             tt::tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(the_fit_finds_exponent_and_shadowing) {
  const std::vector depths_m{0.01, 0.01, 0.1, 0.1}, losses_db{31.0, 29.0, 71.0, 69.0};
  const PathLossFit fit = fit_path_loss(depths_m, losses_db, 0.1).value_or(PathLossFit{});
  BOOST_TEST(fit.log_distance.slope == 4, tt::tolerance(1e-12));
  BOOST_TEST(fit.log_distance.at_reference_db == 70, tt::tolerance(1e-12));
  BOOST_TEST(fit.log_distance.spread_db.value_or(0) == std::sqrt(2.0), tt::tolerance(1e-12));
  BOOST_TEST(fit.linear.slope == 40 / 0.09, tt::tolerance(1e-12));
  BOOST_TEST(!fit_path_loss(std::span(depths_m).first(2), std::span(losses_db).first(2), 0.1));
}

BOOST_AUTO_TEST_CASE(a_series_resonator_has_its_resonance_and_its_matched_band) {
  constexpr double resonance_hz = 4.03e9, reactance_ohm = 1000;
  ScatteringSweep sweep{{3.4e9, 7e6, 201}, {50}, {std::vector<std::vector<Complex>>(1)}};
  for (std::size_t k = 0; k < sweep.frequencies.count; ++k) {
    const double ratio = sweep.frequencies.at_hz(k) / resonance_hz;
    const Complex impedance_ohm{50, reactance_ohm * (ratio - 1 / ratio)};
    sweep.s[0][0].push_back((impedance_ohm - 50.0) / (impedance_ohm + 50.0));
  }
  const PortMatch match = port_match(sweep, 0);
  const Band matched = match.matched.value_or(Band{});
  // |S11|² is 0.1 where X is a third of 100 Ω. The errors are those of straight lines between frequencies.
  BOOST_TEST(match.resonance_hz.value_or(0) == resonance_hz, tt::tolerance(1e-6));
  BOOST_TEST(matched.high_hz - matched.low_hz == resonance_hz * 100 / 3 / reactance_ohm, tt::tolerance(2e-3));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace endorange
