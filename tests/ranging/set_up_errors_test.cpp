#include <boost/test/unit_test.hpp>
#include <cmath>

#include "plane_pulses.hpp"
#include "training/trial.hpp"
#include "validation/curves.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(set_up_errors)

using boost::test_tools::tolerance;

const std::vector<Vec3> line_of_receivers_m{{0, 0, 0.01}, {0.02, 0, 0.01}, {0.04, 0, 0.01}, {0.06, 0, 0.01}};

/// Each in a body of its own. The one at `spoiled` is ten times too strong.
RunSet bodies_of_muscle(std::size_t count, std::size_t spoiled = SIZE_MAX) {
  std::vector<Run> runs;
  for (std::size_t i = 0; i < count; ++i) {
    const double depth_m = 0.04 + 0.02 * static_cast<double>(i * 7 % count) / static_cast<double>(count);
    runs.push_back(run_from_implant(depth_m, line_of_receivers_m));
    runs.back().body_name = std::to_string(i);
    if (i == spoiled) runs.back().sent_energy_j /= 100;
  }
  return set_of(runs, 0.06);
}

/// Root mean squares, at one receiver, of what the errors do to the strongest frequency.
struct Spreads {
  double gain_db = 0;
  double delay_s = 0;
  double untouched = 0;  ///< The share of draws.
};

Spreads spreads_under(const SetUpErrors& errors, Stream stream = Stream::test_noise) {
  constexpr int draws = 2000;
  constexpr std::size_t receiver = 2;
  RangingSettings settings;
  settings.noise.thermal = false;
  settings.noise.jitter_s = 0;
  const Measurements measurements(bodies_of_muscle(2), settings);
  const FrequencyGrid& band = measurements.receiver_model().band();
  const std::size_t k = band.count / 2;
  Spreads spreads;
  for (int draw = 0; draw < draws; ++draw) {
    const Observation seen = measurements.observe(0, {&receiver, 1}, {&all_components, 1},
                                                  {.stream = stream, .draw = draw, .conditions = {errors}});
    const Complex ratio = seen[0].fields.e[0][k] / measurements.fields(0, receiver).e[0][k];
    spreads.gain_db += std::pow(20 * std::log10(std::abs(ratio)), 2) / draws;
    spreads.delay_s += std::pow(std::arg(ratio) / (2 * pi * band.at_hz(k)), 2) / draws;
    spreads.untouched += std::abs(ratio - 1.0) < 1e-12 ? 1.0 / draws : 0;
  }
  return {std::sqrt(spreads.gain_db), std::sqrt(spreads.delay_s), spreads.untouched};
}

// 2000 draws give a spread to 1.6 %, and a share of 0.6 to 1.8 %; four times that is allowed.
BOOST_AUTO_TEST_CASE(each_error_has_its_size_and_can_be_turned_off) {
  BOOST_TEST(spreads_under({}).untouched == 1, tolerance(1e-9));
  BOOST_TEST(spreads_under({.gain_db = 0.5}).gain_db == 0.5, tolerance(0.064));
  BOOST_TEST(spreads_under({.gain_db = 3, .transmit_gain_db = 4}).gain_db == 5, tolerance(0.064));
  BOOST_TEST(spreads_under({.clock_offset_s = 20e-12}).delay_s == 20e-12, tolerance(0.064));
  BOOST_TEST(spreads_under({.gain_db = 0.5}, Stream::training_noise).untouched == 0.6, tolerance(0.073));
}

BOOST_AUTO_TEST_CASE(misplacement_follows_the_field_of_a_spreading_wave) {
  const double air_m = std::hypot(0.04, 0.01), outwards_m = 1e-3 * 0.04 / air_m;
  const Spreads spreads = spreads_under({.misplacement_m = 1e-3});
  BOOST_TEST(spreads.delay_s == outwards_m / speed_of_light_m_per_s, tolerance(0.064));
  // The slope is a difference between receivers 20 mm away, which is 3 % off here.
  BOOST_TEST(spreads.gain_db == 20 / std::numbers::ln10 * outwards_m / (air_m + 0.015), tolerance(0.1));
}

BOOST_AUTO_TEST_CASE(the_bound_has_its_closed_forms) {
  const Measurements measurements(bodies_of_muscle(5), RangingSettings{});
  const std::array<std::size_t, 1> run{2};
  const std::vector<ComponentSet> e_only(4, 0b111);
  const double slowness = 7 / speed_of_light_m_per_s, nepers_per_m = 800 * std::numbers::ln10 / 20;
  const double mean_square_omega = std::pow(2 * pi * 4.1e9, 2) + 0.5 / std::pow(Pulse{}.sigma_s(), 2);
  const double snr = std::pow(10, measurements.snr_db(2, 0) / 10);
  BOOST_TEST(
      depth_bound_m(measurements, run, {0}, e_only, {}, 0) ==
          1 / std::sqrt(2 * snr * (mean_square_omega * slowness * slowness + nepers_per_m * nepers_per_m)),
      tolerance(1e-3));
  // With a strong signal of unknown strength, only the mean of four jitters is left.
  BOOST_TEST(depth_bound_m(measurements, run, {0, 1, 2, 3}, e_only, {.errors = {.gain_db = 1e4}}, 10e-12) ==
                 10e-12 / slowness / 2,
             tolerance(1e-2));
}

BOOST_AUTO_TEST_CASE(a_held_out_body_cannot_affect_the_others_of_its_fold) {
  RangingSettings settings;
  settings.estimators.push_back(EstimatorKind::gp);
  settings.curves = false;
  settings.noise.draws = 1;
  settings.network.max_training_rows = 40;
  settings.features.frequencies = 21;
  settings.gp.max_training_rows = 500;
  for (const EstimatorKind kind : settings.estimators) {
    const auto first_fold = [&](std::size_t spoiled) {
      const Measurements measurements(bodies_of_muscle(20, spoiled), settings);
      const Fold fold = make_folds(Protocol::held_out_bodies, measurements, settings).front();
      return run_trial({.kind = kind, .fold = &fold}, measurements, settings).errors;
    };
    const std::vector<RangeError> before = first_fold(SIZE_MAX), after = first_fold(5);
    BOOST_REQUIRE_EQUAL(before.size(), 4U);
    for (std::size_t i = 0; i < before.size(); ++i)
      BOOST_TEST((after[i].estimate_m != before[i].estimate_m) == (before[i].body == "5"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
