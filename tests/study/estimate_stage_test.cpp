#include "endorange/study/estimate_stage.hpp"

#include <boost/test/unit_test.hpp>

#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"
#include "plane_pulses.hpp"
#include "scratch_dir.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(estimate_stage)

Estimates estimates_for(const std::vector<double>& depths_m) {
  std::vector<Run> runs;
  for (const double depth_m : depths_m) {
    runs.push_back(run_from_implant(depth_m, {{0, 0, 0.01}, {0, 0, 0.02}, {0, 0, 0.03}}));
    runs.back().body_name = "=odd, \"body\"";
  }
  RangingSettings settings;
  settings.estimators = {EstimatorKind::clean, EstimatorKind::cmlp};
  settings.noise.draws = 2;
  settings.network.max_training_rows = 30;
  return validate_estimators(set_of(runs), settings);
}

std::string text_in(const ScratchDir& dir, const std::string& name) {
  return read_file(dir.path() / name, 1'000'000);
}

template <class Action>
std::string input_error_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

BOOST_AUTO_TEST_CASE(stored_estimates_read_back) {
  const Estimates written = estimates_for({0.04, 0.044, 0.048});
  const ScratchDir dir, again;
  write_estimates(dir.path(), written);
  BOOST_TEST(text_in(dir, "errors.csv")
                 .starts_with(
                     "estimator,protocol,fold,run,body,receiver,noise_draw,depth_mm,estimate_mm,error_mm\n"));

  const Estimates read = read_estimates(dir.path());
  BOOST_REQUIRE_EQUAL(read.errors.size(), 24U);
  const auto labels = [](const RangeError& row) {
    return std::tie(row.estimator, row.protocol, row.fold, row.run, row.body, row.receiver, row.noise_draw,
                    row.depth_m);
  };
  for (std::size_t i = 0; i < read.errors.size(); ++i) {
    BOOST_TEST((labels(read.errors[i]) == labels(written.errors[i])));
    // Twelve digits are kept.
    BOOST_TEST(read.errors[i].estimate_m == written.errors[i].estimate_m,
               boost::test_tools::tolerance(1e-11));
  }
  BOOST_TEST(read.diagnostics.training.size() == 2U);
  BOOST_TEST(read.diagnostics.constant_guesses.size() == 2U);
  BOOST_TEST(read.diagnostics.with_strength_error.size() == 4U);
  BOOST_TEST(read.diagnostics.snr.size() == 9U);
  BOOST_TEST((read.diagnostics.permittivity && read.diagnostics.example));
  write_estimates(again.path(), read);
  BOOST_TEST(text_in(again, "ranging.json") == text_in(dir, "ranging.json"));
}

BOOST_AUTO_TEST_CASE(a_single_depth_is_stored_with_its_reasons) {
  const ScratchDir dir;
  write_estimates(dir.path(), estimates_for({0.05}));
  const Estimates read = read_estimates(dir.path());
  BOOST_TEST(read.errors.empty());
  BOOST_REQUIRE_EQUAL(read.diagnostics.skipped.size(), 2U);
  BOOST_TEST(read.diagnostics.skipped[1].reason.ends_with("the study has 1"));
}

BOOST_AUTO_TEST_CASE(missing_damaged_and_later_files_are_refused) {
  const ScratchDir dir;
  const auto says = [&](const std::string& words) {
    return input_error_of([&] { return read_estimates(dir.path()); }).find(words) != std::string::npos;
  };
  BOOST_TEST(says("ranging.json: the file is missing"));
  write_estimates(dir.path(), estimates_for({0.04, 0.05}));
  const std::string table = text_in(dir, "errors.csv");
  write_file(dir.path() / "errors.csv", table.substr(0, table.rfind("cmlp")));
  BOOST_TEST(says("it has 7 rows, and 8 were written"));
  write_file(dir.path() / "ranging.json", R"({"format_version": 99})");
  BOOST_TEST(says("format_version is 99"));
  write_file(dir.path() / "ranging.json", R"({"format_version": 1, "noise)");
  BOOST_TEST(says("damaged"));
}

BOOST_AUTO_TEST_CASE(settings_are_checked_without_fields) {
  FieldSettings fields;
  fields.depths_m = {0.04, 0.05, 0.06};
  fields.receivers.heights_m.assign(80, 0.01);
  RangingSettings settings;
  BOOST_TEST(check_ranging(fields, settings).empty());
  fields.depths_m.pop_back();
  BOOST_TEST(check_ranging(fields, settings).at(0).protocol == "held_out_depths");

  settings.noise.draws = 100'000;
  settings.features.max_frequency_hz = 100e9;
  const std::string message = input_error_of([&] { return check_ranging(fields, settings); });
  BOOST_TEST(message.find("noise.draws") != std::string::npos);
  BOOST_TEST(message.find("features.max_frequency_ghz") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
