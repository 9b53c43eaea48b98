#include "endorange/simulation/field_plan.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <complex>
#include <set>

#include "endorange/support/errors.hpp"

BOOST_AUTO_TEST_SUITE(field_plan)

using namespace endorange;

namespace {

FieldSettings shallow_in_muscle() {
  FieldSettings settings;
  settings.body = LayerSettings{{{"muscle", std::nullopt}}};
  settings.depths_m = {12e-3};
  settings.pulse.bandwidth_hz = 3e9;
  settings.receivers.heights_m = {0, 5e-3};
  settings.solver.cell_m = Vec3{0.5e-3, 0.5e-3, 0.5e-3};
  settings.solver.margin_m = 5e-3;
  return settings;
}

Run simulate_first(const FieldSettings& settings) {
  return FieldPlan(settings).simulate(settings.depths_m[0]);
}

using Change = std::function<void(FieldSettings&)>;

FieldSettings changed(const Change& change) {
  FieldSettings settings = shallow_in_muscle();
  change(settings);
  return settings;
}

std::string place_of_fault(const Change& change) {
  try {
    const FieldPlan plan(changed(change));
  } catch (const InputError& error) {
    return error.faults().front().place;
  }
  return "no fault";
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_default_antenna_is_matched_in_muscle_and_sends_the_stated_energy) {
  const Run run = simulate_first(shallow_in_muscle());
  const PortTrace& port = run.traces.ports.at(0);
  double worst_db = -100;
  for (int tenths_ghz = 34; tenths_ghz <= 48; ++tenths_ghz) {
    std::complex<double> incident, reflected;
    for (std::size_t n = 0; n < run.traces.samples(); ++n) {
      const auto phasor =
          std::polar(1.0, -2 * pi * tenths_ghz * 1e8 * run.traces.interval_s * static_cast<double>(n));
      incident += phasor * (port.voltage_v[n] + 50 * port.current_a[n]);
      reflected += phasor * (port.voltage_v[n] - 50 * port.current_a[n]);
    }
    worst_db = std::max(worst_db, 20 * std::log10(std::abs(reflected / incident)));
  }
  BOOST_TEST_MESSAGE("worst S11: " << worst_db << " dB");
  BOOST_TEST(worst_db < -10);

  double available_j = 0;
  for (const double source_v : run.traces.source)
    available_j += source_v * source_v / (4 * 50) * run.traces.interval_s;
  // The closed form leaves out the carrier's term, exp(-(2π f₀ σ)²) = 3e-8.
  BOOST_TEST(available_j == run.sent_energy_j, boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(a_receiver_at_height_zero_is_on_the_air_side) {
  // Ez jumps 50-fold at the skin; above it, it changes over the 5 mm or so of the near field's scale.
  const Run run = simulate_first(changed([](FieldSettings& settings) {
    settings.antenna.kind = AntennaKind::point_dipole;
    settings.receivers = {{0, 0.1e-3, 1e-3}, {{3e-3, 0}}};
  }));
  std::vector<float> peaks;
  for (const ReceiverTrace& receiver : run.traces.receivers) {
    peaks.push_back(std::ranges::max(receiver.e_v_per_m, {}, [](const auto& e) { return e[2]; })[2]);
  }
  BOOST_TEST(peaks[0] > peaks[1]);
  BOOST_TEST(peaks[1] > peaks[2]);
  BOOST_TEST(peaks[0] < 1.5 * peaks[2]);
}

BOOST_AUTO_TEST_CASE(all_that_determines_the_fields_is_in_the_fingerprint) {
  const std::vector<Change> changes{
      [](FieldSettings& /*same*/) {},
      [](FieldSettings& s) {
        s.body = LayerSettings{{{"heart", std::nullopt}}};
      },
      [](FieldSettings& s) {
        s.own_tissues = {{.name = "muscle", .eps_inf = 50, .conductivity_s_per_m = 3}};
      },
      [](FieldSettings& s) { s.antenna.kind = AntennaKind::point_dipole; },
      [](FieldSettings& s) { s.antenna.disc.disc_length_m -= 0.1e-3; },
      [](FieldSettings& s) { s.antenna.disc.disc_width_m -= 0.1e-3; },
      [](FieldSettings& s) { s.antenna.disc.insulation_m -= 0.1e-3; },
      [](FieldSettings& s) { s.antenna.disc.insulation_permittivity += 0.1; },
      [](FieldSettings& s) { s.antenna.disc.resistance_ohm += 1; },
      [](FieldSettings& s) { s.antenna.tilt_rad = 0.1; },
      [](FieldSettings& s) { s.antenna.tilt_rad = -0.1; },
      [](FieldSettings& s) { s.antenna.azimuth_rad = pi; },
      [](FieldSettings& s) { s.antenna.roll_rad = 0.1; },
      [](FieldSettings& s) { s.solver.fineness = 1.1; },
      [](FieldSettings& s) { s.solver.box_scale = 1.1; },
      [](FieldSettings& s) { s.solver.graded = false; },
      [](FieldSettings& s) { s.solver.symmetry = false; },
      [](FieldSettings& s) { s.depths_m[0] -= 0.1e-3; },
      [](FieldSettings& s) { s.pulse.center_hz += 1e6; },
      [](FieldSettings& s) { s.pulse.bandwidth_hz += 1e6; },
      [](FieldSettings& s) { s.receivers.heights_m[0] += 0.1e-3; },
      [](FieldSettings& s) { s.receivers.offsets_m[0][1] += 0.1e-3; },
      [](FieldSettings& s) {
        s.solver.cell_m = Vec3{0.5e-3, 0.4e-3, 0.5e-3};
      },
      [](FieldSettings& s) { s.solver.grid_corrected_tissues = false; },
      [](FieldSettings& s) { s.solver.margin_m = 6e-3; },
      [](FieldSettings& s) { s.solver.decay_db += 1; }};
  const auto fingerprint = [](const FieldSettings& settings) {
    return FieldPlan(settings).fingerprint(settings.depths_m[0]);
  };
  std::set<std::string> seen;
  for (const Change& change : changes) seen.insert(fingerprint(changed(change)));
  BOOST_TEST(seen.size() == changes.size());
  BOOST_TEST(
      seen.contains(fingerprint(changed([](FieldSettings& s) { s.solver.allow_coarse_cells = true; }))));
}

BOOST_AUTO_TEST_CASE(the_papers_pulse_gets_half_millimetre_cells_by_default) {
  const FieldPlan plan(changed([](FieldSettings& settings) {
    settings.pulse = Pulse{};
    settings.solver.cell_m.reset();
  }));
  BOOST_TEST(plan.summary().cell_m[2] == 0.5e-3, boost::test_tools::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(what_the_grid_cannot_hold_is_refused_at_its_key) {
  BOOST_TEST(place_of_fault([](FieldSettings& s) { s.antenna.disc.gap_m = 0.2e-3; }) == "implant.gap_mm");
  BOOST_TEST(place_of_fault([](FieldSettings& s) { s.antenna.disc.disc_width_m = 1e-3; }) ==
             "implant.disc_width_mm");
  BOOST_TEST(place_of_fault([](FieldSettings& s) { s.depths_m = {12e-3, 12.01e-3}; }) == "implant.depth_mm");
  BOOST_TEST(place_of_fault([](FieldSettings& s) { s.depths_m = {0.2e-3}; }) == "implant.depth_mm");
  BOOST_TEST(place_of_fault([](FieldSettings& s) { s.receivers.heights_m = {-1e-3}; }) ==
             "receivers.height_mm");
  BOOST_TEST(place_of_fault([](FieldSettings& s) {
               s.solver.cell_m = Vec3{1e-6, 1e-6, 1e-6};
             }) == "solver.cell_mm");
  BOOST_TEST(place_of_fault([](FieldSettings& s) { s.pulse.center_hz = 20e9; }) == "solver.cell_mm");
}

BOOST_AUTO_TEST_CASE(an_implant_behind_a_slab_is_outside_the_body) {
  BOOST_TEST(place_of_fault([](FieldSettings& s) {
               s.body = LayerSettings{{{"muscle", 8e-3}, {"air", std::nullopt}}};
             }) == "implant.depth_mm");
}

BOOST_AUTO_TEST_CASE(the_memory_to_expect_counts_the_planes_of_close_depths) {
  const auto bytes_per_cell = [](int depths) {
    const FieldPlan plan(changed([depths](FieldSettings& settings) {
      for (int n = 1; n <= depths; ++n) settings.depths_m.push_back(12e-3 + 60e-3 * n / depths);
    }));
    const auto& shape = plan.summary().grid_shape;
    return static_cast<double>(plan.summary().memory_bytes) / (shape[0] * shape[1] * shape[2]);
  };
  // The grid is three times as tall, and only the share of air and of fixed costs changes.
  BOOST_TEST(bytes_per_cell(600) == bytes_per_cell(1), boost::test_tools::tolerance(0.15));
}

BOOST_AUTO_TEST_SUITE_END()
