#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <complex>

#include "endorange/study/convergence.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(graded_grid)

FieldSettings shallow_chest(AntennaKind kind) {
  FieldSettings settings;
  settings.body = LayerSettings{{{"skin_dry", 1.4e-3}, {"fat", 4.3e-3}, {"muscle", std::nullopt}}};
  settings.antenna.kind = kind;
  settings.depths_m = {14e-3};
  settings.receivers.heights_m = {8e-3};
  return settings;
}

Run run_of(const FieldSettings& settings) { return FieldPlan(settings).simulate(settings.depths_m[0]); }

std::array<bool, 2> mirrors_of(const FieldSettings& settings) {
  return FieldPlan(settings).summary().mirrored;
}

std::complex<double> impedance_ohm(const Traces& traces) {
  std::complex<double> voltage, current;
  for (std::size_t sample = 0; sample < traces.samples(); ++sample) {
    const auto phasor = std::polar(1.0, -2 * pi * 4.1e9 * traces.interval_s * static_cast<double>(sample));
    voltage += phasor * traces.ports.at(0).voltage_v[sample];
    current += phasor * traces.ports.at(0).current_a[sample];
  }
  return voltage / current;
}

BOOST_AUTO_TEST_CASE(mirrors_are_found_where_body_and_antenna_both_have_them) {
  using Mirrors = std::array<bool, 2>;
  FieldSettings settings = shallow_chest(AntennaKind::elliptic_disc);
  settings.receivers.offsets_m = {{-20e-3, 10e-3}};
  BOOST_TEST((mirrors_of(settings) == Mirrors{true, true}));
  settings.antenna.tilt_rad = 20 * degree;
  BOOST_TEST((mirrors_of(settings) == Mirrors{false, true}));
  settings.antenna.azimuth_rad = 90 * degree;
  BOOST_TEST((mirrors_of(settings) == Mirrors{true, false}));
  settings.antenna.roll_rad = 10 * degree;
  BOOST_TEST((mirrors_of(settings) == Mirrors{false, false}));

  settings = shallow_chest(AntennaKind::point_dipole);
  settings.body = TorsoSettings{};
  BOOST_TEST((mirrors_of(settings) == Mirrors{false, false}));
  settings.body = TorsoSettings{.heart_left_m = 0, .entry_left_m = 0};
  BOOST_TEST((mirrors_of(settings) == Mirrors{true, false}));
  settings.solver.symmetry = false;
  BOOST_TEST((mirrors_of(settings) == Mirrors{false, false}));
}

BOOST_AUTO_TEST_CASE(a_tilted_dipole_has_the_exact_pulse_within_the_error_to_expect) {
  for (const double tilt_deg : {0, 35, 90}) {
    FieldSettings settings = shallow_chest(AntennaKind::point_dipole);
    settings.antenna.tilt_rad = tilt_deg * degree;
    settings.receivers.offsets_m = {{-6e-3, 4e-3}};
    const FieldPlan plan(settings);
    const Traces simulated = plan.simulate(settings.depths_m[0]).traces;
    settings.solver.engine = EngineKind::layered;
    const PulseChange change = pulse_changes(run_of(settings).traces, simulated, settings.pulse.band()).at(0);
    BOOST_TEST(std::abs(change.delay_s) < std::min(plan.summary().expected_error.delay_s, 3 * picosecond));
    BOOST_TEST(std::abs(change.level_db) < 20 * std::log10(1 + plan.summary().expected_error.amplitude));
  }
}

BOOST_AUTO_TEST_CASE(an_upright_dipole_may_lie_close_to_an_interface) {
  for (const double below_fat_m : {-0.3e-3, -0.05e-3, 0.05e-3, 0.2e-3, 0.5e-3, 0.8e-3}) {
    FieldSettings settings = shallow_chest(AntennaKind::point_dipole);
    settings.antenna.tilt_rad = 90 * degree;
    settings.depths_m = {5.7e-3 + below_fat_m};
    const Traces simulated = run_of(settings).traces;
    settings.solver.engine = EngineKind::layered;
    const PulseChange change = pulse_changes(run_of(settings).traces, simulated, settings.pulse.band()).at(0);
    // Dz has a kink there, which interpolation misses by up to a fifth of kΔ: 7 %, or 0.6 dB.
    BOOST_TEST(std::abs(change.level_db) < 0.6);
    BOOST_TEST(std::abs(change.delay_s) < 3 * picosecond);
  }
}

BOOST_AUTO_TEST_CASE(a_narrow_pulse_is_sent_as_asked_and_costs_no_more_steps) {
  FieldSettings settings = shallow_chest(AntennaKind::point_dipole);
  settings.solver.cell_m = {0.8e-3, 0.8e-3, 0.5e-3};  // A narrow band would get finer ones.
  const std::int64_t wide_steps = run_of(settings).steps;
  settings.pulse.bandwidth_hz = 0.3e9;
  const Run run = run_of(settings);
  BOOST_TEST(run.steps < 1.1 * static_cast<double>(wide_steps));
  const double peak = std::ranges::max(run.traces.source);
  BOOST_TEST(peak == 4.36e-5, boost::test_tools::tolerance(0.01));  // Samples miss the crest by a little.
  BOOST_TEST(static_cast<double>(run.traces.samples()) * run.traces.interval_s >
             2 * settings.pulse.delay_s());
  for (std::size_t sample = 0; sample < run.traces.samples(); ++sample) {
    const double time_s = static_cast<double>(sample) * run.traces.interval_s - settings.pulse.delay_s();
    // The short pulse is switched on 88 dB down.
    BOOST_TEST_REQUIRE(std::abs(run.traces.source[sample] - 4.36e-5 * settings.pulse.value(time_s)) <
                       4e-5 * peak);
  }
}

BOOST_AUTO_TEST_CASE(the_discs_keep_their_impedance_however_they_are_turned) {
  FieldSettings settings = shallow_chest(AntennaKind::elliptic_disc);
  settings.body = LayerSettings{{{"muscle", std::nullopt}}};
  settings.depths_m = {20e-3};
  settings.receivers.heights_m = {0};
  settings.solver.margin_m = 5e-3;
  const std::complex<double> level = impedance_ohm(run_of(settings).traces);
  const auto change = [&](double tilt_deg, double azimuth_deg, double roll_deg) {
    settings.antenna.tilt_rad = tilt_deg * degree;
    settings.antenna.azimuth_rad = azimuth_deg * degree;
    settings.antenna.roll_rad = roll_deg * degree;
    return std::abs(impedance_ohm(run_of(settings).traces) / level - 1.0);
  };
  // At right angles the staircase is the same, and only the skin's weak echo and the grading differ.
  BOOST_TEST(change(0, 90, 90) < 0.02);
  BOOST_TEST(change(90, 0, 0) < 0.02);
  // Slanted, it differs by the 15 % that `check` expects. Averaging the coat over cells would give 25 %.
  BOOST_TEST(change(30, 0, 0) < 0.15);
}

BOOST_AUTO_TEST_CASE(a_change_of_delay_and_level_is_measured_across_time_axes) {
  const Pulse pulse;
  const auto traces = [&](double interval_s, double later_s, double gain) {
    Traces result{interval_s, {}, {}, {{}}};
    for (int sample = 0; sample * interval_s < 5e-9; ++sample) {
      const auto value = static_cast<float>(gain * pulse.value(sample * interval_s - 2e-9 - later_s));
      result.source.push_back(0);
      result.receivers[0].e_v_per_m.push_back({value, 0, -value / 2});
    }
    return result;
  };
  const PulseChange change =
      pulse_changes(traces(8e-12, 0, 1), traces(7.3e-12, 4.2e-12, 0.5), pulse.band()).at(0);
  const auto single_precision = boost::test_tools::tolerance(1e-4);
  BOOST_TEST(change.delay_s == 4.2e-12, single_precision);
  BOOST_TEST(change.level_db == -6.0206, single_precision);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
