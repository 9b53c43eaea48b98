#include "endorange/postproc/statistics/fits.hpp"

#include <omp.h>

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "endorange/support/constants.hpp"
#include "endorange/support/random.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(fits)

double uniform(RandomEngine& engine) { return boost::random::uniform_01<>()(engine); }
double gaussian(RandomEngine& engine) { return boost::random::normal_distribution<>()(engine); }

template <class Draw>
std::vector<double> draws(std::size_t count, const Draw& draw) {
  std::vector<double> values(count);
  std::ranges::generate(values, draw);
  return values;
}

// The GEV's formulas are written out here so that the oracle shares no code with the fit.
double draw_gev(const Parameters& gev, RandomEngine& engine) {
  return gev[0] + gev[1] * (std::pow(-std::log(uniform(engine)), -gev[2]) - 1) / gev[2];
}

double gev_log_likelihood(const Parameters& gev, const std::vector<double>& values) {
  double sum = 0;
  for (const double x : values) {
    const double base = 1 + gev[2] * (x - gev[0]) / gev[1];
    sum -= std::log(gev[1]) + (1 + 1 / gev[2]) * std::log(base) + std::pow(base, -1 / gev[2]);
  }
  return sum;
}

/// By bisection, so that it checks the family's own sampler against its distribution function.
double draw_by_inversion(const Distribution& distribution, RandomEngine& engine) {
  const double probability = uniform(engine);
  double low = -1000;
  double high = 1000;
  while (high - low > 1e-8) {
    const double middle = (low + high) / 2;
    (cumulative_probability(distribution, middle) < probability ? low : high) = middle;
  }
  return high;
}

Fit fit_of(Family family, const std::vector<double>& values, int resamples = 0, std::uint64_t seed = 1) {
  return fit_distributions(values, {.resamples = resamples, .seed = seed, .families = {family}}).fits.at(0);
}

/// Of a test at 5 %, which 19 resamples make exactly.
template <class Draw>
double rejected_share(Family family, int samples, std::size_t size, const Draw& draw) {
  int rejected = 0;
  for (int sample = 0; sample < samples; ++sample) {
    rejected += fit_of(family, draws(size, draw), 19, sample).p_value.value_or(0) <= 0.05 ? 1 : 0;
  }
  return static_cast<double>(rejected) / samples;
}

Parameters random_gev(RandomEngine& engine) {
  const double scale = std::pow(10, -12 + 18 * uniform(engine));
  return {scale * 1e4 * (2 * uniform(engine) - 1), scale, -0.6 + 1.6 * uniform(engine)};
}

BOOST_AUTO_TEST_CASE(gev_fit_beats_the_truth_and_its_test_has_its_stated_size) {
  RandomEngine engine = random_stream(1, {});
  constexpr int samples = 2000;
  int rejected = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const Parameters truth = random_gev(engine);
    const auto values = draws(80, [&] { return draw_gev(truth, engine); });
    const Fit fit = fit_of(Family::gev, values, 19, sample);
    BOOST_TEST(fit.log_likelihood >= gev_log_likelihood(truth, values));
    BOOST_CHECK_SMALL(fit.log_likelihood - gev_log_likelihood(fit.distribution.parameters, values), 1e-6);
    BOOST_TEST(fit.distribution.parameters[2] > -1);
    rejected += fit.p_value.value_or(0) <= 0.05 ? 1 : 0;
  }
  BOOST_TEST_MESSAGE("true GEV rejected: " << rejected << " of " << samples);
  BOOST_CHECK_SMALL(static_cast<double>(rejected) / samples - 0.05, 0.015);  // Three standard errors.
}

BOOST_AUTO_TEST_CASE(gev_is_often_rejected_for_half_normal_values) {
  RandomEngine engine = random_stream(2, {});
  constexpr int samples = 200;
  int rejected = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const auto values = draws(80, [&] { return std::abs(gaussian(engine)); });
    rejected += fit_of(Family::gev, values, 99, sample).p_value.value_or(1) <= 0.05 ? 1 : 0;
  }
  BOOST_TEST_MESSAGE("GEV rejected for half-normal values: " << rejected << " of " << samples);
  BOOST_TEST(rejected >= 0.4 * samples);
}

BOOST_AUTO_TEST_CASE(each_family_recovers_its_parameters_and_passes_its_own_test) {
  RandomEngine engine = random_stream(3, {});
  for (const Distribution& truth : std::vector<Distribution>{{Family::gev, {5, 2, 0.3}},
                                                             {Family::lognormal, {1, 0.5}},
                                                             {Family::weibull, {1.5, 3}},
                                                             {Family::normal, {-4, 2}},
                                                             {Family::gamma, {0.7, 2}},
                                                             {Family::gamma, {1e6, 1e-4}},
                                                             {Family::exponential, {3}},
                                                             {Family::rayleigh, {2}},
                                                             {Family::rician, {3, 1}},
                                                             {Family::rician, {24, 2}},
                                                             {Family::nakagami, {2, 9}}}) {
    BOOST_TEST_CONTEXT(info(truth.family).name << " " << truth.parameters[0]) {
      const auto draw = [&] { return draw_by_inversion(truth, engine); };
      const Fit fit = fit_of(truth.family, draws(3000, draw));
      for (std::size_t i = 0; i < info(truth.family).parameter_count; ++i) {
        // The largest standard error here, that of the GEV's shape, is 5 %.
        BOOST_CHECK_CLOSE_FRACTION(fit.distribution.parameters[i], truth.parameters[i], 0.15);
      }
      // A sampler of another shape than the distribution function would inflate every resample's A².
      double mean_p = 0;
      for (int sample = 0; sample < 50; ++sample) {
        mean_p += fit_of(truth.family, draws(60, draw), 19, sample).p_value.value_or(0) / 50;
      }
      BOOST_CHECK_SMALL(mean_p - 0.525, 4 * std::sqrt(1.0 / 12 / 50));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_test_keeps_its_size_for_rounded_and_for_large_samples) {
  RandomEngine engine = random_stream(4, {});
  constexpr int samples = 300;
  for (const auto& [size, step] : std::vector<std::pair<std::size_t, double>>{
           {80, 0.469}, {3000, 0}, {3000, 0.469}, {3000, 0.02}, {10000, 0.03}}) {
    const double share = rejected_share(Family::normal, samples, size, [&, grid = step] {
      return grid == 0 ? gaussian(engine) : grid * std::round(gaussian(engine) / grid);
    });
    BOOST_TEST_MESSAGE(size << " values in steps of " << step << ": rejected " << share);
    BOOST_CHECK_SMALL(share - 0.05, 3.5 * std::sqrt(0.05 * 0.95 / samples));
  }
}

BOOST_AUTO_TEST_CASE(normal_fit_and_a2_match_their_closed_forms) {
  const std::vector<double> values{1, 2, 2, 4, 7, 8};
  const double sd = std::sqrt(7.0);
  const auto cdf = [&](double x) { return std::erfc((4 - x) / sd / std::sqrt(2.0)) / 2; };
  double a2 = -6;
  for (int i = 0; i < 6; ++i) a2 -= (2 * i + 1) * std::log(cdf(values[i]) * (1 - cdf(values[5 - i]))) / 6;
  const Fit fit = fit_of(Family::normal, values);
  BOOST_CHECK_CLOSE_FRACTION(fit.log_likelihood, -3 * (1 + std::log(2 * pi * 7)), 1e-13);
  BOOST_CHECK_CLOSE_FRACTION(fit.aic, 4 - 2 * fit.log_likelihood, 1e-13);
  BOOST_CHECK_CLOSE_FRACTION(fit.a2, a2, 1e-12);
}

BOOST_AUTO_TEST_CASE(gev_standard_errors_match_the_scatter_of_repeated_fits) {
  RandomEngine engine = random_stream(5, {});
  const Parameters truth{10, 2, 0.2};
  constexpr int samples = 200;
  Parameters squared_scores{};
  for (int sample = 0; sample < samples; ++sample) {
    const Fit fit = fit_of(Family::gev, draws(300, [&] { return draw_gev(truth, engine); }));
    for (std::size_t i = 0; i < 3; ++i) {
      const double error = fit.standard_errors.value_or(Parameters{})[i];
      squared_scores[i] += std::pow((fit.distribution.parameters[i] - truth[i]) / error, 2) / samples;
    }
  }
  for (const double score : squared_scores) BOOST_CHECK_SMALL(score - 1, 4 * std::sqrt(2.0 / samples));
}

BOOST_AUTO_TEST_CASE(results_ignore_the_thread_count_and_the_order_of_values) {
  RandomEngine engine = random_stream(6, {});
  auto values = draws(50, [&] { return std::exp(gaussian(engine) / 3); });
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const SampleFits serial = fit_distributions(values, {.resamples = 99});
  omp_set_num_threads(3);
  std::ranges::reverse(values);
  const SampleFits parallel = fit_distributions(values, {.resamples = 99});
  omp_set_num_threads(threads);
  BOOST_REQUIRE_EQUAL(serial.fits.size(), all_families.size());
  BOOST_TEST(std::ranges::is_sorted(serial.fits, {}, &Fit::aic));
  BOOST_TEST(std::ranges::equal(serial.fits, parallel.fits, {}, &Fit::p_value, &Fit::p_value));
  BOOST_TEST(std::ranges::equal(serial.fits, parallel.fits, {}, &Fit::aic, &Fit::aic));
}

BOOST_AUTO_TEST_CASE(families_that_cannot_hold_the_data_say_so) {
  const SampleFits with_sign = fit_distributions(std::vector{-1.0, 0.0, 0.4, 0.9, 1.1, 2.0, 3.5}, {});
  BOOST_TEST(with_sign.fits.size() == 2U);
  BOOST_REQUIRE_EQUAL(with_sign.not_applicable.size(), 7U);
  BOOST_TEST(with_sign.not_applicable[0].reason == "needs positive values, and 2 of 7 are zero or negative");
  for (const auto& values : {std::vector<double>{}, std::vector{1.0, 2.0}, std::vector(9, 3.0)}) {
    BOOST_TEST(obstacle_to_fitting(values).has_value());
    BOOST_TEST(fit_distributions(values, {}).not_applicable.size() == all_families.size());
  }
}

BOOST_AUTO_TEST_CASE(awkward_samples_give_finite_results) {
  RandomEngine engine = random_stream(7, {});
  auto with_outlier = draws(3000, [&] { return 50 + gaussian(engine); });
  with_outlier[0] = 1e9;
  for (const auto& values :
       {with_outlier, std::vector{1.0, 1.0, 1.0, 1.0, 2.0}, std::vector{1.0, 2.0, 2.0, 2.0, 2.0},
        draws(40, [&] { return std::exp(30 * gaussian(engine)); }),
        draws(40, [&] { return 1 + 1e-11 * gaussian(engine); }),
        draws(900, [&] { return 1 + std::round(std::exp(2 * gaussian(engine))); })}) {
    const SampleFits result = fit_distributions(values, {.resamples = 19});
    BOOST_TEST(result.fits.size() >= all_families.size() - 1);  // Only the GEV can lack a maximum.
    for (const Fit& fit : result.fits) {
      BOOST_TEST(std::isfinite(fit.log_likelihood + fit.a2 + fit.p_value.value_or(0)));
      BOOST_TEST((fit.p_value || !fit.note.empty()));
    }
  }
}

BOOST_AUTO_TEST_CASE(an_outlier_does_not_hide_the_rician_peak) {
  RandomEngine engine = random_stream(8, {});
  auto values = draws(80, [&] { return 1 + 0.05 * gaussian(engine); });
  values[0] = 4;  // The fourth moment now makes nu = 0 a local maximum.
  BOOST_TEST(fit_of(Family::rician, values).log_likelihood >
             fit_of(Family::rayleigh, values).log_likelihood + 10);
}

BOOST_AUTO_TEST_SUITE_END()
