#include <boost/test/unit_test.hpp>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "endorange/postproc/statistics/fits.hpp"
#include "endorange/support/table.hpp"
#include "shared_data.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(shared_data)
BOOST_AUTO_TEST_SUITE(extremes)

nlohmann::json references() {
  return nlohmann::json::parse(std::ifstream(shared_data_dir() / "extremes/expected.json"))["samples"];
}

std::vector<double> values_of(const nlohmann::json& reference) {
  const auto file = shared_data_dir() / "extremes" / reference["file"].get<std::string>();
  return Table(file, {"value"}).numbers("value");
}

void check_parameters(const FamilyInfo& family, const Parameters& ours, const nlohmann::json& expected) {
  for (std::size_t i = 0; i < family.parameter_count; ++i) {
    const double value = expected[std::string(family.parameters[i])];
    const bool is_gev_shape = i == 2;  // It can be next to 0.
    BOOST_TEST(std::abs(ours[i] - value) <= 1e-4 * (is_gev_shape ? 0.1 : std::abs(value)),
               family.parameters[i] << ": " << ours[i] << " against " << value);
  }
}

BOOST_AUTO_TEST_CASE(every_fit_matches_the_50_digit_reference) {
  int checked = 0;
  for (const auto& reference : references()) {
    for (const Fit& fit : fit_distributions(values_of(reference), {.resamples = 0}).fits) {
      const FamilyInfo family = info(fit.distribution.family);
      const auto& expected = reference["fits"][std::string(family.name)];
      BOOST_TEST_CONTEXT(reference["file"] << " " << family.name) {
        // 1e-4 is promised. Doubles resolve the narrowest sample to 1e-9 of its width, which allows 1e-6.
        BOOST_CHECK_SMALL(fit.log_likelihood - expected["log_likelihood"].get<double>(), 1e-6);
        BOOST_CHECK_SMALL(fit.a2 - expected["a2"].get<double>(), 1e-5);
        check_parameters(family, fit.distribution.parameters, expected["parameters"]);
        BOOST_REQUIRE_EQUAL(fit.standard_errors.has_value(), expected.contains("standard_errors"));
        if (fit.standard_errors) check_parameters(family, *fit.standard_errors, expected["standard_errors"]);
      }
      ++checked;
    }
  }
  BOOST_TEST(checked == 8 * 9);
}

BOOST_AUTO_TEST_CASE(gev_p_values_match_the_reference_bootstrap) {
  for (const auto& reference : references()) {
    const SampleFits ours = fit_distributions(values_of(reference), {.families = {Family::gev}});
    const auto& gev = reference["fits"]["gev"];
    const bool whole_numbers = gev.contains("bootstrap_rounded");
    const double expected = gev[whole_numbers ? "bootstrap_rounded" : "bootstrap"]["p"];
    BOOST_TEST_CONTEXT(reference["file"]) {
      BOOST_TEST((ours.rounding_step == 1) == whole_numbers);
      const double standard_error = std::sqrt(expected * (1 - expected) * (1.0 / 999 + 1.0 / 9999));
      BOOST_CHECK_SMALL(ours.fits.at(0).p_value.value_or(-1) - expected, 4 * standard_error);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE_END()
