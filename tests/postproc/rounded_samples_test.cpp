#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "endorange/postproc/statistics/fits.hpp"
#include "endorange/support/random.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(rounded_samples)

double normal_draw(RandomEngine& engine) { return boost::random::normal_distribution<>()(engine); }
double gamma_draw(double shape, RandomEngine& engine) {
  return boost::random::gamma_distribution<>(shape)(engine);
}

/// One member of each family, with values on both sides of 1, where significant digits change their step.
double true_draw(Family family, RandomEngine& engine) {
  switch (family) {
    case Family::gev:
      return 1 + 0.4 * (std::pow(gamma_draw(1, engine), -0.2) - 1) / 0.2;
    case Family::lognormal:
      return std::exp(0.5 * normal_draw(engine));
    case Family::weibull:
      return 1.5 * std::pow(gamma_draw(1, engine), 1 / 1.7);
    case Family::normal:
      return 1.5 + normal_draw(engine);
    case Family::gamma:
      return 0.5 * gamma_draw(3, engine);
    case Family::exponential:
      return 2 * gamma_draw(1, engine);
    case Family::rayleigh:
      return std::sqrt(2 * gamma_draw(1, engine));
    case Family::rician: {
      const double along = 3 + normal_draw(engine);
      return 0.4 * std::hypot(along, normal_draw(engine));
    }
    case Family::nakagami:
      break;
  }
  return std::sqrt(gamma_draw(2, engine));
}

double to_digits(double x, int digits, double base = 10) {
  const double step = std::pow(base, std::floor(std::log(std::abs(x)) / std::log(base)) + 1 - digits);
  return step * std::round(x / step);
}

struct Rounding {
  std::string name;
  std::function<double(double)> apply;
};

std::vector<Rounding> roundings() {
  return {{"one digit", [](double x) { return to_digits(x, 1); }},
          {"two digits", [](double x) { return to_digits(x, 2); }},
          {"two digits in another unit", [](double x) { return 25.4 * to_digits(x, 2); }},
          {"four bits", [](double x) { return to_digits(x, 4, 2); }},
          {"whole decibels",
           [](double x) {
             return std::copysign(std::pow(10, std::round(20 * std::log10(std::abs(x))) / 20), x);
           }},
          {"halves, without zeros", [](double x) { return std::round(2 * x) / 2; }},
          {"one decimal, without zeros", [](double x) { return std::round(10 * x) / 10; }}};
}

/// Of a test at 5 %, which 19 resamples make exactly.
double share_rejected(Family truth, Family tested, const Rounding& rounding, std::size_t size, int samples) {
  int rejected = 0;
  for (int sample = 0; sample < samples; ++sample) {
    RandomEngine engine =
        random_stream(sample, {static_cast<std::uint64_t>(truth), size, rounding.name.size()});
    std::vector<double> values;
    while (values.size() < size) {
      const double value = rounding.apply(true_draw(truth, engine));
      if (value != 0 || truth == Family::normal || truth == Family::gev) values.push_back(value);
    }
    const SampleFits fits =
        fit_distributions(values, {.resamples = 19, .seed = engine(), .families = {tested}});
    rejected += fits.fits.empty() || fits.fits[0].p_value.value_or(0) <= 0.05 ? 1 : 0;
  }
  return static_cast<double>(rejected) / samples;
}

BOOST_AUTO_TEST_CASE(true_families_are_rejected_at_the_nominal_rate_under_every_rounding) {
  constexpr int samples = 8;
  const std::vector<Rounding> kinds = roundings();
  const auto check = [](double sum_of_shares, double shares, const std::string& what) {
    const double standard_error = std::sqrt(0.05 * 0.95 / (samples * shares));
    BOOST_TEST_MESSAGE(what << ": rejected " << sum_of_shares / shares);
    BOOST_TEST(std::abs(sum_of_shares / shares - 0.05) < 3.5 * standard_error, what);
  };
  std::vector<double> by_family(all_families.size());
  for (const Rounding& rounding : kinds) {
    double sum = 0;
    for (std::size_t i = 0; i < all_families.size(); ++i) {
      for (const std::size_t size : {80, 1000}) {
        const double share = share_rejected(all_families[i], all_families[i], rounding, size, samples);
        sum += share;
        by_family[i] += share;
      }
    }
    check(sum, 2.0 * all_families.size(), rounding.name);
  }
  const double shares = 2 * static_cast<double>(kinds.size());
  for (std::size_t i = 0; i < all_families.size(); ++i)
    check(by_family[i], shares, std::string(info(all_families[i]).name));
  check(std::reduce(by_family.begin(), by_family.end()), shares * all_families.size(), "all");
}

BOOST_AUTO_TEST_CASE(a_false_family_is_still_rejected) {
  for (const Rounding& rounding : roundings())
    BOOST_TEST(share_rejected(Family::lognormal, Family::weibull, rounding, 4000, 3) == 1, rounding.name);
}

BOOST_AUTO_TEST_CASE(a_heap_at_a_limit_is_not_taken_for_rounding) {
  const Rounding clipped{"clipped", [](double x) { return std::min(x, 2.5); }};
  BOOST_TEST(share_rejected(Family::normal, Family::normal, clipped, 300, 3) == 1);
}

BOOST_AUTO_TEST_SUITE_END()
