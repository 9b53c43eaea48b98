#include <boost/test/unit_test.hpp>
#include <cmath>

#include "endorange/ranging/error_statistics.hpp"
#include "endorange/ranging/expected_time.hpp"
#include "endorange/ranging/validation.hpp"
#include "plane_pulses.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(baselines)

using boost::test_tools::tolerance;

RunSet at_depths_mm(const std::vector<double>& depths_mm) {
  std::vector<Run> runs;
  runs.reserve(depths_mm.size());
  for (const double depth_mm : depths_mm)
    runs.push_back(run_from_implant(depth_mm * millimetre, {{0, 0, 0.005}, {0, 0, 0.01}, {0, 0, 0.02}}));
  return set_of(runs);
}

RangingSettings clean_and_mlp() {
  RangingSettings settings;
  settings.estimators = {EstimatorKind::clean, EstimatorKind::mlp};
  settings.protocols = {Protocol::held_out_depths};
  settings.curves = false;
  settings.noise.draws = 30;
  settings.network.max_training_rows = 150;
  settings.features.frequencies = 21;
  return settings;
}

BOOST_AUTO_TEST_CASE(without_a_signal_no_estimator_beats_the_mean_of_the_training_depths) {
  RangingSettings settings = clean_and_mlp();
  settings.noise.sent_energy_j = 1e-21;
  const Estimates estimates = validate_estimators(at_depths_mm({40, 42, 44, 46, 48, 50, 100}), settings);
  double mean_square_mm2 = 0;
  for (const double tested_mm : {42, 44, 46, 48, 50})
    mean_square_mm2 += std::pow((370 - tested_mm) / 6 - tested_mm, 2) / 5;
  for (const ErrorStatistics& each : error_statistics(estimates, {.fit = {.resamples = 0, .families = {}}})) {
    BOOST_TEST(each.constant_guess_mm.rmse == std::sqrt(mean_square_mm2), tolerance(1e-9));
    // Its 450 errors give an RMSE to 3 %, and the mid-range is nearly three times as far off.
    BOOST_TEST(each.score.rmse > 0.9 * each.constant_guess_mm.rmse, each.estimator);
  }
}

BOOST_AUTO_TEST_CASE(an_unknown_strength_misleads_a_network_by_the_attenuation_and_leaves_clean_alone) {
  RangingSettings settings = clean_and_mlp();
  const RunSet runs = at_depths_mm({40, 44, 48, 52, 56, 60});
  const std::vector<StrengthErrorScore> scores =
      validate_estimators(runs, settings).diagnostics.with_strength_error;
  BOOST_REQUIRE_EQUAL(scores.size(), 2U);
  // 500 errors give an RMSE to 3.2 %; four times that is allowed. The tissue takes 0.8 dB a millimetre.
  BOOST_TEST(scores[0].rmse_m == 10e-12 * speed_of_light_m_per_s / 7, tolerance(0.13));
  BOOST_TEST(scores[1].rmse_m == strength_error_db / 0.8 * millimetre, tolerance(0.13));
  settings.noise.transmit_gain_error_db = 2;
  BOOST_TEST(validate_estimators(runs, settings).diagnostics.with_strength_error.empty());
}

BOOST_AUTO_TEST_CASE(the_expected_work_has_as_many_errors_as_the_study) {
  RangingSettings settings;
  settings.estimators = {EstimatorKind::clean};
  settings.curves = false;
  RunSet runs = at_depths_mm({40, 50, 60, 40, 50, 60});
  runs.bodies = {"a", "a", "a", "b", "b", "b"};
  for (const Protocol protocol :
       {Protocol::random_split, Protocol::held_out_depths, Protocol::held_out_bodies}) {
    settings.protocols = {protocol};
    BOOST_TEST(
        expected_estimate_work({.depths = 3, .heights = 3, .bodies = 2, .sites = 2}, 1, settings).errors ==
        static_cast<double>(validate_estimators(runs, settings).errors.size()));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
