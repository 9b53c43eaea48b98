#include <boost/test/unit_test.hpp>
#include <cmath>
#include <set>

#include "plane_pulses.hpp"
#include "training/ranger.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(unseen_anatomy)

/// Under the tissue of traces_from_implant, at depths of 40 to 60 mm. The second receiver's z gives the depth
/// away, but only to someone who knows it to a tenth of a millimetre.
Run run_at(double depth_m) {
  Run run = run_from_implant(depth_m, {{0, 0, 0.01}, {0.02, 0, 0.01}});
  run.traces.receivers[1].position_m[2] += depth_m / 100;
  return run;
}

LayeredEquivalent one_tissue(std::size_t /*position*/, const Run& run) {
  const auto index = [](double hz) {
    return Complex{7, -800 * std::numbers::ln10 / 20 * speed_of_light_m_per_s / (2 * pi * hz)};
  };
  // That wave spreads from the skin, whatever the depth.
  return {.overlying = OverlyingTissue{.wet_index = index, .wet_m = run.depth_m, .apparent_depth_m = 1e9}};
}

RunSet people(std::size_t bodies, std::size_t sites_each, std::size_t depths_each) {
  const std::size_t count = bodies * sites_each * depths_each;
  std::vector<Run> runs;
  std::vector<std::string> sites;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t site = i / depths_each, rank = i % depths_each * bodies * sites_each + site;
    runs.push_back(run_at(0.04 + 0.02 * static_cast<double>(rank) / static_cast<double>(count - 1)));
    runs.back().body_name = std::to_string(site / sites_each);
    sites.push_back(std::to_string(site));
  }
  RunSet set = set_of(runs, 0.06);
  std::ranges::transform(runs, set.bodies.begin(), &Run::body_name);
  set.sites = sites;
  return set;
}

RangingSettings small_gp() {
  RangingSettings settings;
  settings.estimators = {EstimatorKind::gp};
  settings.gp.max_training_rows = 6000;
  return settings;
}

std::set<std::string> names_that(Role role, const Fold& fold, const Measurements& measurements,
                                 std::string MeasuredRun::*name) {
  std::set<std::string> names;
  for (const std::size_t run : fold.runs_that(role)) names.insert(measurements.runs()[run].*name);
  return names;
}

BOOST_AUTO_TEST_CASE(no_person_or_site_has_two_roles_and_some_run_always_validates) {
  for (const std::size_t bodies : {1, 2, 3, 4, 7}) {
    for (const std::size_t sites_each : {1, 3}) {
      const Measurements measurements(people(bodies, sites_each, 4), RangingSettings{});
      const Protocol protocol = protocols_for({}, size_of(measurements)).front();
      BOOST_TEST((protocol == Protocol::held_out_bodies) == (bodies > 1));
      BOOST_TEST((protocol == Protocol::held_out_sites) == (bodies == 1 && sites_each > 1));
      if (!changes_anatomy(protocol)) continue;
      const auto unit = bodies > 1 ? &MeasuredRun::body : &MeasuredRun::site;
      std::vector<Fold> folds = make_folds(protocol, measurements, {});
      BOOST_TEST(folds.size() == std::min<std::size_t>(5, bodies > 1 ? bodies : sites_each));
      folds.push_back(fold_for_training(measurements));
      for (const Fold& fold : folds) {
        std::set<std::string> fitted = names_that(Role::fit, fold, measurements, unit);
        std::set<std::string> validating = names_that(Role::validate, fold, measurements, unit);
        BOOST_TEST(!validating.empty());
        fitted.merge(validating);
        // What merge() leaves behind was in both. Only one who is alone in the training may be.
        BOOST_TEST((validating.empty() || fitted.size() == 1));
        for (const std::string& name : names_that(Role::test, fold, measurements, unit))
          BOOST_TEST(!fitted.contains(name));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(with_no_run_to_spare_the_interval_spans_the_trained_depths) {
  const Measurements measurements(people(1, 1, 2), small_gp(), one_tissue);
  Ranger ranger(EstimatorKind::gp, small_gp(), measurements.receiver_model(), {0, 1});
  ranger.train(measurements, fold_for_training(measurements), {}, Thoroughness::full);
  const RangeAnswer answer = ranger.answer(ranger.observe(measurements, 0, {.stream = Stream::test_noise}));
  BOOST_TEST((answer.interval.low_m <= 0.04 && answer.interval.high_m >= 0.059));
}

BOOST_AUTO_TEST_CASE(a_shifted_run_is_the_run_at_that_depth) {
  const Measurements measurements(people(1, 1, 2), small_gp(), one_tissue);
  const std::size_t receiver = 1, k = measurements.receiver_model().band().count / 2;
  const Observation shifted = measurements.observe(0, {&receiver, 1}, {&all_components, 1},
                                                   {.stream = Stream::no_noise, .deeper_m = 0.02});
  // Single precision, over a phase of 12 radians.
  BOOST_TEST(std::abs(shifted[0].fields.e[0][k] / measurements.fields(1, receiver).e[0][k] - 1.0) < 1e-3);
}

BOOST_AUTO_TEST_CASE(gp_follows_an_implant_out_of_its_depths_and_does_not_lean_on_an_exact_z) {
  const Measurements measurements(people(60, 1, 1), small_gp(), one_tissue);
  const Conditions usual = conditions_for({}, EstimatorKind::gp, true);
  Ranger ranger(EstimatorKind::gp, small_gp(), measurements.receiver_model(), {0, 1});
  ranger.train(measurements, fold_for_training(measurements), usual, Thoroughness::full);
  for (const double depth_m : {0.032, 0.036, 0.064, 0.068}) {
    const Measurements outside(set_of({run_at(depth_m)}, 0.06), small_gp());
    const RangeAnswer answer = ranger.answer(ranger.observe(outside, 0, {.stream = Stream::test_noise}));
    BOOST_TEST((answer.flag == RangeFlag::unfamiliar ||
                (answer.interval.low_m < depth_m && depth_m < answer.interval.high_m)));
    // Stopping at the edge would be 4 or 8 mm off.
    BOOST_TEST(std::abs(answer.depth_m - depth_m) < 2e-3);
  }
  Observation observation = ranger.observe(measurements, 30, {.stream = Stream::test_noise});
  observation[1].place.position_m[2] += 1e-3;
  const RangeAnswer answer = ranger.answer(observation);
  BOOST_TEST((answer.flag == RangeFlag::none));
  // Taken at its word, that z would mean 100 mm more.
  BOOST_TEST(std::abs(answer.depth_m - measurements.runs()[30].depth_m) < 1e-3);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
