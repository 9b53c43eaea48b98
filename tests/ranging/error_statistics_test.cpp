#include "endorange/ranging/error_statistics.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <set>

#include "endorange/support/random.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(error_statistics_suite)

void add_error(Estimates& estimates, int depth_mm, int receiver, int draw, double error_mm,
               const char* estimator = "clean", const char* protocol = "held_out_depths") {
  estimates.errors.push_back({.estimator = estimator,
                              .protocol = protocol,
                              .run = std::to_string(depth_mm),
                              .body = "body",
                              .receiver = receiver,
                              .noise_draw = draw,
                              .depth_m = depth_mm * 1e-3,
                              .estimate_m = (depth_mm + error_mm) * 1e-3});
}

BOOST_AUTO_TEST_CASE(scores_match_sums_by_hand) {
  Estimates estimates;
  estimates.diagnostics.constant_guess_m = 0.05;
  add_error(estimates, 44, 0, 0, 1);
  add_error(estimates, 44, 1, 0, -7);
  add_error(estimates, 58, 0, 0, 3);
  add_error(estimates, 58, 1, 0, -1);
  const ErrorStatistics statistics = error_statistics(estimates, {}).at(0);
  BOOST_CHECK_CLOSE_FRACTION(statistics.score.rmse, std::sqrt(15.0), 1e-12);
  BOOST_CHECK_CLOSE_FRACTION(statistics.score.bias, -1, 1e-12);
  BOOST_CHECK_CLOSE_FRACTION(statistics.score.p90, 3 + 0.7 * 4, 1e-12);
  BOOST_CHECK_CLOSE_FRACTION(statistics.constant_guess_mm.rmse, std::sqrt(50.0), 1e-12);
  BOOST_TEST(statistics.by_depth.at(0).depth_mm == 44);
  BOOST_CHECK_CLOSE_FRACTION(statistics.by_depth.at(0).score.rmse, 5, 1e-12);
  BOOST_TEST(statistics.empirical_cdf.at(2).probability == 0.75);
  BOOST_CHECK_CLOSE_FRACTION(statistics.empirical_cdf.at(2).value, 3, 1e-12);
  BOOST_TEST(!statistics.tested.has_value());
  BOOST_TEST(statistics.untested_because.starts_with("without receiver noise"));
}

BOOST_AUTO_TEST_CASE(a_random_split_wins_only_if_there_is_no_other_protocol) {
  Estimates estimates;
  add_error(estimates, 50, 0, 0, 0.1, "mlp", "random_split");
  add_error(estimates, 50, 0, 0, 3, "mlp");
  add_error(estimates, 50, 0, 0, -2, "clean");
  const auto statistics = error_statistics(estimates, {});
  BOOST_TEST(best_estimator(statistics) == &statistics.at(2));
  BOOST_TEST(best_estimator(std::span(statistics).first(1)) == statistics.data());
  BOOST_TEST(best_estimator({}) == nullptr);
}

BOOST_AUTO_TEST_CASE(receivers_of_one_height_are_scored_together) {
  Estimates estimates;
  add_error(estimates, 44, 0, 0, 1);
  add_error(estimates, 44, 1, 0, 2);
  add_error(estimates, 44, 2, 0, -7);
  add_error(estimates, 46, 1, 0, 14);
  const ErrorStatistics statistics = error_statistics(estimates, {}, std::vector{0.003, 0.009, 0.003}).at(0);
  BOOST_TEST(statistics.by_place.size() == 3U);
  BOOST_CHECK_CLOSE_FRACTION(statistics.by_place.at(0).rmse_mm, 5, 1e-12);
  BOOST_TEST(statistics.by_height.at(1).height_mm == 9);
  BOOST_CHECK_CLOSE_FRACTION(statistics.by_height.at(1).rmse_mm, 10, 1e-12);
}

BOOST_AUTO_TEST_CASE(trainings_are_averaged_for_each_network) {
  const auto means = summarise_training(std::vector<TrainingRecord>{
      {"mlp", "p", 0, 100, 4, 1}, {"cmlp", "p", 0, 100, 9, 9}, {"mlp", "p", 1, 200, 7, 2}});
  BOOST_TEST(means.size() == 2U);
  BOOST_TEST(means.at(0).trainings == 2);
  BOOST_TEST(means.at(0).iterations == 5.5);
  BOOST_TEST(means.at(0).training_s == 1.5);
}

BOOST_AUTO_TEST_CASE(no_error_is_tested_twice) {
  Estimates estimates;
  for (int row = 0; row < 300; ++row) add_error(estimates, 50, row / 3, row % 3, row + 1);
  std::vector<const RangeError*> group;
  for (const RangeError& error : estimates.errors) group.push_back(&error);
  const std::vector<double> chosen = independent_errors_mm(group, 1000, 1);
  BOOST_TEST(chosen.size() > 10U);
  BOOST_TEST(std::set(chosen.begin(), chosen.end()).size() == chosen.size());
  BOOST_TEST(independent_errors_mm(group, 10, 1).size() == 10U);
}

// 95 % of the variance belongs to the place, drifts smoothly from receiver to receiver, and stays from draw
// to draw. The places take evenly spread normal quantiles, so that the body's errors as a whole are
// lognormal.
BOOST_AUTO_TEST_CASE(correlated_receivers_leave_the_test_its_stated_size) {
  RandomEngine engine = random_stream(1, {});
  boost::random::normal_distribution<> noise(0, std::sqrt(0.05));
  constexpr int places = 9 * 80;
  constexpr int studies = 400;
  std::vector<double> own(places);
  for (int place = 0; place < places; ++place) {
    own[place] = quantile(boost::math::normal(0, std::sqrt(0.95)), (place + 0.5) / places);
  }
  int rejected = 0;
  for (std::uint64_t study = 0; study < studies; ++study) {
    Estimates estimates;
    estimates.diagnostics.noise = true;
    for (int place = 0; place < places; ++place) {
      for (int draw = 0; draw < 3; ++draw) {
        add_error(estimates, 42 + place / 80, place % 80, draw, std::exp(own[place] + noise(engine)));
      }
    }
    const FitSettings settings{.resamples = 19, .seed = study, .families = {Family::lognormal}};
    const ErrorStatistics statistics = error_statistics(estimates, {.fit = settings}).at(0);
    const Fit* test = fit_of(statistics.tested.value(), Family::lognormal);
    BOOST_REQUIRE(test != nullptr);
    rejected += test->p_value.value_or(0) <= 0.05 ? 1 : 0;
  }
  BOOST_TEST_MESSAGE("true family rejected: " << rejected << " of " << studies);
  BOOST_CHECK_SMALL(static_cast<double>(rejected) / studies - 0.05, 0.03);  // 2.75 standard errors.
}

BOOST_AUTO_TEST_SUITE_END()
