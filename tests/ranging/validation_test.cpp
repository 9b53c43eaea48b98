#include "endorange/ranging/validation.hpp"

#include <omp.h>

#include <boost/test/unit_test.hpp>
#include <map>
#include <set>

#include "endorange/ranging/error_statistics.hpp"
#include "endorange/support/errors.hpp"
#include "estimator/poynting_estimator.hpp"
#include "plane_pulses.hpp"
#include "training/estimators.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(validation)

/// Implants 40 to 60 mm deep, and receivers every 5 mm above each offset along x.
struct SmallStudy {
  SmallStudy(int depths, int heights, const std::vector<double>& offsets_m = {0}) {
    std::vector<Vec3> positions_m;
    for (const double offset_m : offsets_m) {
      for (int i = 1; i <= heights; ++i) {
        heights_m.push_back(0.005 * i);
        positions_m.push_back({offset_m, 0, heights_m.back()});
      }
    }
    for (int i = 0; i < depths; ++i) {
      depths_m.push_back(0.04 + 0.02 * i / std::max(depths - 1, 1));
      traces.push_back(traces_from_implant(depths_m.back(), positions_m));
    }
    settings.network.max_training_rows = 100;
    settings.features.frequencies = 41;
    settings.noise.draws = 2;
    settings.curves = false;
  }

  [[nodiscard]] RunSet runs() const {
    std::vector<Run> all(traces.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].depth_m = depths_m[i];
      all[i].sent_energy_j = 1e-9;
      all[i].traces = traces[i];
      all[i].receiver_heights_m = heights_m;
    }
    return set_of(all);
  }
  [[nodiscard]] Estimates estimates() const { return validate_estimators(runs(), settings); }

  std::vector<double> depths_m;
  std::vector<double> heights_m;
  std::vector<Traces> traces;
  RangingSettings settings;
};

std::map<std::string, double> rmse_mm(const Estimates& estimates) {
  std::map<std::string, std::vector<double>> groups;
  for (const RangeError& row : estimates.errors) {
    groups[row.estimator + " " + row.protocol].push_back(row.error_m() / millimetre);
  }
  std::map<std::string, double> scores;
  for (const auto& [name, errors] : groups) {
    double sum = 0;
    for (const double error : errors) sum += error * error;
    scores[name] = std::sqrt(sum / static_cast<double>(errors.size()));
  }
  return scores;
}

std::vector<double> depths_found(const Estimates& estimates) {
  std::vector<double> depths_m(estimates.errors.size());
  std::ranges::transform(estimates.errors, depths_m.begin(), &RangeError::estimate_m);
  return depths_m;
}

BOOST_AUTO_TEST_CASE(every_estimator_ranges_on_and_off_the_axis) {
  const auto scores = rmse_mm(SmallStudy(7, 8, {0, 0.03}).estimates());
  BOOST_TEST(scores.size() == 8U);
  // Jitter alone costs CLEAN 0.43 mm, and the constant guess scores 4.7 mm or more.
  for (const auto& [name, score] : scores) BOOST_TEST(score < 1, name << " scores " << score);
}

BOOST_AUTO_TEST_CASE(clean_error_is_the_jitter_over_the_speed_in_tissue) {
  SmallStudy study(7, 20);
  study.settings.estimators = {EstimatorKind::clean};
  study.settings.protocols = {Protocol::held_out_depths};
  study.settings.clean.curve = CalibrationCurve::straight_line;
  study.settings.clean.calibrate_heights = false;
  study.settings.noise = {.sent_energy_j = 1e-3, .draws = {}};
  // 1000 errors give their RMS to 2.2 %; four times that is allowed.
  BOOST_TEST(rmse_mm(study.estimates()).begin()->second == 10e-12 * speed_of_light_m_per_s / 7 / millimetre,
             boost::test_tools::tolerance(0.09));
  study.settings.noise.enabled = false;
  BOOST_TEST(rmse_mm(study.estimates()).begin()->second < 1e-3);  // The parabola's 0.01 ps.
}

BOOST_AUTO_TEST_CASE(clean_calibrates_away_a_delay_that_each_height_has_of_its_own) {
  SmallStudy study(7, 9);
  for (Traces& traces : study.traces) {
    for (std::size_t receiver = 0; receiver < traces.receivers.size(); ++receiver) {
      // 0, 1 or 2 samples of 20 ps later.
      for (VectorTrace* field :
           {&traces.receivers[receiver].e_v_per_m, &traces.receivers[receiver].h_a_per_m}) {
        std::rotate(field->rbegin(), field->rbegin() + static_cast<int>(receiver % 3), field->rend());
      }
    }
  }
  study.settings.estimators = {EstimatorKind::clean};
  study.settings.protocols = {Protocol::held_out_depths};
  study.settings.clean.curve = CalibrationCurve::straight_line;
  study.settings.noise.enabled = false;
  BOOST_TEST(rmse_mm(study.estimates()).begin()->second < 1e-3);  // The parabola's 0.01 ps.
  study.settings.clean.calibrate_heights = false;
  const double uncorrected_mm = std::sqrt(2.0 / 3) * 20e-12 * speed_of_light_m_per_s / 7 / millimetre;
  BOOST_TEST(std::abs(rmse_mm(study.estimates()).begin()->second - uncorrected_mm) < 1e-3);
}

BOOST_AUTO_TEST_CASE(many_depths_share_twenty_folds_and_each_is_tested_once) {
  SmallStudy study(45, 1);
  study.settings.estimators = {EstimatorKind::clean};
  study.settings.protocols = {Protocol::held_out_depths};
  study.settings.clean.curve = CalibrationCurve::straight_line;
  study.settings.noise.enabled = false;
  const Estimates estimates = study.estimates();
  std::multimap<double, int> folds;
  for (const RangeError& row : estimates.errors) folds.emplace(row.depth_m, row.fold);
  BOOST_TEST_REQUIRE(folds.size() == 43U);
  for (int depth = 1; const auto& [depth_m, fold] : folds) {
    BOOST_TEST(depth_m == study.depths_m[depth]);
    BOOST_TEST(fold == (depth - 1) % 20);
    ++depth;
  }
}

BOOST_AUTO_TEST_CASE(default_draws_give_200_independent_errors_at_each_tested_depth) {
  SmallStudy study(4, 20);
  study.settings.estimators = {EstimatorKind::clean};
  study.settings.noise.draws.reset();
  const Estimates estimates = study.estimates();
  std::map<std::pair<std::string, double>, std::vector<const RangeError*>> groups;
  for (const RangeError& row : estimates.errors) groups[{row.protocol, row.depth_m}].push_back(&row);
  BOOST_TEST(groups.size() == 4U + 2U);
  for (const auto& group : groups) {
    const std::vector<double> picked = independent_errors_mm(group.second, 200, 1);
    BOOST_TEST(std::set(picked.begin(), picked.end()).size() == 200U);
  }
}

BOOST_AUTO_TEST_CASE(neighbouring_elman_errors_share_no_noise) {
  SmallStudy study(5, 8);
  study.settings.estimators = {EstimatorKind::elman};
  study.settings.protocols = {Protocol::held_out_depths};
  study.settings.noise = {.sent_energy_j = 1e-11, .draws = 200};
  const std::vector<RangeError> errors = study.estimates().errors;
  // The last two receivers of the last fold, draw by draw.
  const auto lower = errors.end() - 400, upper = errors.end() - 200;
  double mean_lower = 0, mean_upper = 0, covariance = 0, variance_lower = 0, variance_upper = 0;
  for (int draw = 0; draw < 200; ++draw) {
    BOOST_REQUIRE(lower[draw].noise_draw == upper[draw].noise_draw && upper[draw].receiver == 7);
    mean_lower += lower[draw].error_m() / 200;
    mean_upper += upper[draw].error_m() / 200;
  }
  for (int draw = 0; draw < 200; ++draw) {
    covariance += (lower[draw].error_m() - mean_lower) * (upper[draw].error_m() - mean_upper);
    variance_lower += std::pow(lower[draw].error_m() - mean_lower, 2);
    variance_upper += std::pow(upper[draw].error_m() - mean_upper, 2);
  }
  BOOST_TEST(std::abs(covariance) / std::sqrt(variance_lower * variance_upper) < 3.5 / std::sqrt(200));
}

// If training saw anything of a test row, spoiling that row would move the estimates of the others.
BOOST_AUTO_TEST_CASE(a_test_row_cannot_affect_the_other_estimates_of_its_fold) {
  for (const Protocol protocol : {Protocol::random_split, Protocol::held_out_depths}) {
    for (std::uint64_t seed = 1; seed <= 2; ++seed) {
      SmallStudy study(5, 6);
      study.settings.protocols = {protocol};
      study.settings.seed = seed;
      const std::vector<RangeError> before = study.estimates().errors;
      RangeError spoiled = before[random_stream(seed, {})() % before.size()];
      // The highest tested receiver of its run, since an Elman network rightly hands a row's signal upwards.
      for (const RangeError& row : before) {
        if (row.run == spoiled.run && row.receiver > spoiled.receiver) spoiled = row;
      }
      ReceiverTrace& trace = study.traces[std::stoi(spoiled.run.substr(3))].receivers[spoiled.receiver];
      const Vec3 position_m = trace.position_m;
      trace = plane_pulses({{2.5e-9, 1000}});
      trace.position_m = position_m;

      const std::vector<RangeError> after = study.estimates().errors;
      for (std::size_t i = 0; i < before.size(); ++i) {
        if (before[i].fold != spoiled.fold) continue;
        const bool is_spoiled = before[i].run == spoiled.run && before[i].receiver == spoiled.receiver;
        BOOST_TEST((after[i].estimate_m != before[i].estimate_m) == is_spoiled);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(training_has_no_row_of_the_held_out_depth_and_no_test_noise) {
  const SmallStudy study(6, 4);
  const Measurements measurements(study.runs(), study.settings);
  const std::vector<Fold> folds = make_folds(Protocol::held_out_depths, measurements, study.settings);
  BOOST_REQUIRE_EQUAL(folds.size(), 4U);
  const auto network = make_estimator(EstimatorKind::mlp, study.settings, measurements.receiver_model());
  for (const Fold& fold : folds) {
    std::set<double> depths_m, first_samples;
    for (const TrainingSweep& sweep : dynamic_cast<const PoyntingEstimator&>(*network).training_sweeps(
             {measurements, fold, measurements.offsets().front()})) {
      depths_m.insert(sweep.depth_m);
      for (const TrainingRow& row : sweep.rows) first_samples.insert(row.reception.poynting_w_per_m2.front());
    }
    BOOST_TEST(depths_m.size() == 5U);
    BOOST_TEST(!depths_m.contains(study.depths_m[fold.number + 1]));
    BOOST_TEST(first_samples.size() == 100U);  // Five draws of twenty rows, all different.
    BOOST_TEST(
        first_samples.contains(measurements.receive(0, 0, {Stream::training_noise}).poynting_w_per_m2[0]));
    BOOST_TEST(
        !first_samples.contains(measurements.receive(0, 0, {Stream::test_noise}).poynting_w_per_m2[0]));
  }
}

BOOST_AUTO_TEST_CASE(errors_depend_on_the_seed_but_not_on_threads_or_the_order_of_runs) {
  SmallStudy study(4, 5);
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const std::vector<double> serial = depths_found(study.estimates());
  omp_set_num_threads(3);
  RunSet reversed = study.runs();
  reversed.load = [&](std::size_t i) { return study.runs().load(3 - i); };
  BOOST_TEST(depths_found(validate_estimators(reversed, study.settings)) == serial);
  omp_set_num_threads(threads);
  study.settings.seed = 2;
  BOOST_TEST((depths_found(study.estimates()) != serial));
}

BOOST_AUTO_TEST_CASE(small_studies_skip_what_they_cannot_do_and_finish_the_rest) {
  struct Size {
    int depths, heights;
    std::size_t protocols;
  };
  for (const Size size :
       {Size{1, 1, 0}, Size{1, 5, 0}, Size{2, 2, 0}, Size{2, 3, 1}, Size{3, 1, 1}, Size{3, 3, 2}}) {
    for (const bool noise : {true, false}) {
      SmallStudy study(size.depths, size.heights);
      study.settings.noise.enabled = noise;
      const Estimates estimates = study.estimates();
      BOOST_TEST(estimates.diagnostics.skipped.size() == 2 - size.protocols);
      BOOST_TEST(rmse_mm(estimates).size() == 4 * size.protocols);
      BOOST_TEST(estimates.diagnostics.example.has_value());
      for (const auto& score : rmse_mm(estimates)) BOOST_TEST(std::isfinite(score.second));
    }
  }
}

BOOST_AUTO_TEST_CASE(no_signal_gives_no_nan_and_no_accuracy) {
  SmallStudy study(5, 5);
  for (Traces& traces : study.traces) {
    for (ReceiverTrace& receiver : traces.receivers)
      std::ranges::fill(receiver.e_v_per_m, std::array<float, 3>{});
    for (ReceiverTrace& receiver : traces.receivers) receiver.h_a_per_m = receiver.e_v_per_m;
  }
  for (const bool noise : {true, false}) {
    study.settings.noise.enabled = noise;
    // The constant guess scores 4.1 mm or more.
    for (const auto& score : rmse_mm(study.estimates())) BOOST_TEST((score.second > 3 && score.second < 30));
  }
}

BOOST_AUTO_TEST_CASE(runs_that_do_not_belong_together_are_all_named) {
  SmallStudy study(4, 3);
  study.traces[1].receivers[0].e_v_per_m[7][2] = std::numeric_limits<float>::quiet_NaN();
  study.traces[3].receivers[2].position_m[1] = 0.01;
  BOOST_CHECK_EXCEPTION(static_cast<void>(study.estimates()), InputError, [](const InputError& error) {
    return error.faults().size() == 2 && error.faults()[0].place == "run1" &&
           error.faults()[1].place == "run3";
  });
}

BOOST_AUTO_TEST_CASE(an_exception_from_the_progress_callback_reaches_the_caller) {
  const SmallStudy study(3, 3);
  const auto interrupt = [](std::size_t, std::size_t) { throw std::range_error("stop"); };
  BOOST_CHECK_THROW(static_cast<void>(validate_estimators(study.runs(), study.settings, {}, interrupt)),
                    std::range_error);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
