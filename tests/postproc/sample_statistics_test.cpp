#include "endorange/postproc/statistics/sample_statistics.hpp"

#include <boost/random/normal_distribution.hpp>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "endorange/support/random.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(sample_statistics)

BOOST_AUTO_TEST_CASE(the_textbook_p_value_matches_the_tabulated_points) {
  // The critical values have four digits, which fixes their levels to about 0.1 %.
  BOOST_CHECK_CLOSE_FRACTION(known_parameter_p_value(1.933), 0.10, 2e-3);
  BOOST_CHECK_CLOSE_FRACTION(known_parameter_p_value(2.492), 0.05, 2e-3);
  BOOST_CHECK_CLOSE_FRACTION(known_parameter_p_value(3.878), 0.01, 2e-3);
}

// Standard normal errors, of whose variance each unit's 20 share a fifth. Intervals that took the rows for
// independent would cover the bias 63 % of the time.
BOOST_AUTO_TEST_CASE(intervals_from_ten_units_cover_the_truth) {
  constexpr int samples = 400;
  constexpr ErrorMeasures truth{.rmse = 1, .bias = 0, .p50 = 0.67449, .p90 = 1.64485, .p95 = 1.95996};
  RandomEngine engine = random_stream(1, {});
  boost::random::normal_distribution<> normal;
  std::vector<ErrorScore> scores;
  for (int sample = 0; sample < samples; ++sample) {
    std::vector<double> errors;
    std::vector<std::size_t> units;
    double shared = 0;
    for (std::size_t row = 0; row < 200; ++row) {
      if (row % 20 == 0) shared = normal(engine);
      errors.push_back(std::sqrt(0.2) * shared + std::sqrt(0.8) * normal(engine));
      units.push_back(row / 20 * 7);
    }
    scores.push_back(score_errors(errors, units, sample));
  }
  for (const auto measure : {&ErrorMeasures::rmse, &ErrorMeasures::bias, &ErrorMeasures::p50,
                             &ErrorMeasures::p90, &ErrorMeasures::p95}) {
    double covered = 0;
    for (const ErrorScore& score : scores) {
      if (std::abs(score.*measure - truth.*measure) <= score.margins.value().*measure)
        covered += 1.0 / samples;
    }
    BOOST_TEST_MESSAGE("covered: " << covered);
    BOOST_CHECK_SMALL(covered - 0.95, 0.033);  // Three standard errors.
  }
}

BOOST_AUTO_TEST_CASE(correlated_rows_are_found_and_independent_ones_are_not) {
  RandomEngine engine = random_stream(2, {});
  boost::random::normal_distribution<> normal;
  for (int sample = 0; sample < 300; ++sample) {
    std::vector<double> independent{normal(engine)};
    std::vector<double> correlated = independent;
    while (independent.size() < 80) {
      independent.push_back(normal(engine));
      correlated.push_back(0.9 * correlated.back() + std::sqrt(0.19) * independent.back());
    }
    BOOST_TEST(!suspect_serial_correlation(independent).has_value());
    BOOST_TEST(suspect_serial_correlation(correlated).has_value());
  }
}

BOOST_AUTO_TEST_SUITE_END()
