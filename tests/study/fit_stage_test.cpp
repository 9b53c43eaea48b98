#include "endorange/study/fit_stage.hpp"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"
#include "scratch_dir.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(fit_stage)

Printout fit_table(std::string_view text, FitRequest request = {}, const Observer& observer = {}) {
  const ScratchDir dir;
  request.table = dir.path() / "t.csv";
  request.column = "error";
  write_file(request.table, text);
  return run_fit_stage(request, observer);
}

constexpr std::string_view signed_errors =
    "Trial 3\nid;Error\n1;-1,5\n2;0,5\n3;1\n4;2\n5;2,25\n6;3,75\n7;6\n";

BOOST_AUTO_TEST_CASE(json_has_the_fixed_names_and_lists_what_does_not_apply) {
  int notes = 0;
  const Printout outcome =
      fit_table(signed_errors, {}, {.note = [&](const std::string& /*unused*/) { ++notes; }});
  const auto json = nlohmann::json::parse(outcome.json);
  BOOST_TEST(json["n"] == 7);
  BOOST_REQUIRE_EQUAL(json["fits"].size(), 2U);
  BOOST_TEST(json["not_applicable"].size() == 7U);
  BOOST_TEST(json["fits"][0]["family"] == "normal");
  BOOST_TEST(json["fits"][0]["parameters"]["mean"] == 2.0);
  for (const char* key : {"log_likelihood", "a2", "p_value", "aic"})
    BOOST_TEST(json["fits"][1].at(key).is_number());
  BOOST_TEST(outcome.text.find("Not applicable: lognormal, Weibull") != std::string::npos);
  BOOST_TEST(notes == 1);
}

BOOST_AUTO_TEST_CASE(options_choose_magnitudes_families_and_resamples) {
  FitRequest request;
  request.absolute = true;
  request.families = {"Exponential", "exponential"};
  request.resamples = 0;
  const auto fits = nlohmann::json::parse(fit_table(signed_errors, request).json)["fits"];
  BOOST_REQUIRE_EQUAL(fits.size(), 1U);
  BOOST_CHECK_CLOSE_FRACTION(fits[0]["parameters"]["mean"].get<double>(), 17.0 / 7, 1e-14);
  BOOST_TEST(fits[0]["p_value"].is_null());
}

BOOST_AUTO_TEST_CASE(bad_input_names_its_cause) {
  const auto says = [](std::string_view words) {
    return [words](const InputError& error) {
      return std::string_view(error.what()).find(words) != std::string::npos;
    };
  };
  BOOST_CHECK_EXCEPTION(fit_table("error\n1\n2\n"), InputError, says("at least 5 values, and there are 2"));
  BOOST_CHECK_EXCEPTION(fit_table("error\n3\n3\n3\n3\n3\n"), InputError, says("all 5 values are 3"));
  FitRequest request;
  request.families = {"weibull"};
  BOOST_CHECK_EXCEPTION(fit_table(signed_errors, request), InputError, says("--absolute"));
  request.families = {"weibul"};
  request.resamples = -1;
  BOOST_CHECK_EXCEPTION(fit_table(signed_errors, request), InputError, says("did you mean weibull?"));
  BOOST_CHECK_EXCEPTION(fit_table(signed_errors, request), InputError, says("--resamples"));
}

BOOST_AUTO_TEST_SUITE_END()
