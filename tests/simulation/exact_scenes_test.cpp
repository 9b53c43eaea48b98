#include "exact_scenes.hpp"

#include <fmt/ranges.h>

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "../solver/random_model.hpp"

using namespace endorange;
using namespace endorange::testing;

namespace {

Eigen::Vector3d any_direction(RandomEngine& random) {
  const double z = real_between(random, -1, 1), turn = real_between(random, 0, 2 * pi),
               level = std::sqrt(1 - z * z);
  return {level * std::cos(turn), level * std::sin(turn), z};
}

/// About a level axis at `azimuth_rad`.
Eigen::Matrix3d slanted_by(double slant_rad, double azimuth_rad) {
  return Eigen::AngleAxisd(slant_rad, Eigen::Vector3d(-std::sin(azimuth_rad), std::cos(azimuth_rad), 0))
      .toRotationMatrix();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(muscle_paths)

namespace {

/// The worst complex error of E, 40 mm from a dipole in each of `directions`.
double worst_in_muscle(const Eigen::Vector3d& dipole, const std::vector<Eigen::Vector3d>& directions) {
  constexpr double path_m = 40e-3;
  const Eigen::Vector3d feed_m{0, 0, -0.2};
  FieldSettings settings{.body = LayerSettings{{{"muscle", std::nullopt}}},
                         .own_tissues = {},
                         .antenna = {.kind = AntennaKind::point_dipole, .disc = {}},
                         .depths_m = {},
                         .pulse = {},
                         .receivers = {},
                         .solver = {},
                         .position_m = as_vec3(feed_m),
                         .direction = as_vec3(dipole)};
  for (const Eigen::Vector3d& direction : directions)
    settings.receivers.points_m.push_back(as_vec3(feed_m + path_m * direction.normalized()));
  const FieldPlan plan(settings);
  const Traces traces = plan.simulate(plan.depths_m().front()).traces;

  const Eigen::Matrix3d turn =
      Eigen::Quaterniond::FromTwoVectors(Eigen::Vector3d::UnitX(), dipole).toRotationMatrix();
  const Tissue muscle_tissue = find_tissue("muscle", {}, "");
  TraceError worst;
  for (std::size_t receiver = 0; receiver < directions.size(); ++receiver) {
    std::vector<Eigen::Vector3cd> exact;
    for (const double frequency_hz : frequencies_in(settings.pulse.band())) {
      const exact::Field e =
          exact::unbounded(relative_permittivity(muscle_tissue, frequency_hz), frequency_hz,
                           as_vec3(turn.transpose() * directions[receiver].normalized() * path_m));
      exact.emplace_back(turn * Eigen::Vector3cd(e.data()));
    }
    worst.keep_worst(trace_error(traces, receiver, settings.pulse.band(), exact));
  }
  BOOST_TEST_MESSAGE(fmt::format("dipole along ({:5.2f}), {:2} directions: {}, complex {:.1f} %; expected {}",
                                 fmt::join(as_vec3(dipole), ", "), directions.size(), in_words(worst),
                                 100 * worst.complex, in_words(plan.summary().expected_error)));
  return worst.complex;
}

constexpr double promised_in_muscle = 0.04;

}  // namespace

BOOST_AUTO_TEST_CASE(across_the_dipole) {
  BOOST_TEST(worst_in_muscle({1, 0, 0}, {{0, 1, 0}, {0, 0, 1}, {0, 1, 1}}) < promised_in_muscle);
}

BOOST_AUTO_TEST_CASE(in_full, *boost::unit_test::disabled()) {
  BOOST_TEST(worst_in_muscle({1, 0, 0},
                             {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 0}, {1, 1, 1}}) <
             promised_in_muscle);
  RandomEngine random = random_stream(29, {});
  for (int dipole = 0; dipole < 2; ++dipole) {
    std::vector<Eigen::Vector3d> directions{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {1, 1, 0}, {-1, 1, -1}};
    while (directions.size() < 40) directions.push_back(any_direction(random));
    BOOST_TEST(worst_in_muscle(any_direction(random), directions) < promised_in_muscle);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(slanted_layers)

namespace {

void check_slant(double slant_deg, double azimuth_deg, const Vec3& direction,
                 const std::vector<Vec3>& receivers_m) {
  const LayeredScene layers{{{{"skin_dry", 2e-3}, {"fat", 8e-3}, {"muscle", std::nullopt}}},
                            25e-3,
                            direction,
                            receivers_m,
                            {},
                            slanted_by(slant_deg * degree, azimuth_deg * degree)};
  const FieldPlan plan(layers.scene());
  const TraceError worst = layers.worst_error(plan.simulate(plan.depths_m().front()).traces);
  BOOST_TEST_MESSAGE(fmt::format("slant {:2g} deg towards {:2g} deg, dipole along ({:g}): {}", slant_deg,
                                 azimuth_deg, fmt::join(direction, ", "), in_words(worst)));
  BOOST_TEST(worst.amplitude < 0.05);
  BOOST_TEST(worst.phase_rad < 4 * degree);
  BOOST_TEST(worst.delay_s < 3 * picosecond);
}

}  // namespace

BOOST_AUTO_TEST_CASE(above_the_implant) { check_slant(30, 0, {1, 0, 0}, {{0, 0, 4e-3}, {0, 0, 10e-3}}); }

// The field across the interface jumps tenfold, and the dipole's nearest edges lie on both sides of it.
BOOST_AUTO_TEST_CASE(a_dipole_may_touch_an_interface) {
  for (const double below_fat_m : {-0.1e-3, 0.1e-3}) {
    const LayeredScene layers{{{{"skin_dry", 2e-3}, {"fat", 8e-3}, {"muscle", std::nullopt}}},
                              10e-3 + below_fat_m,
                              {0.8, 0, 0.6},
                              {{0, 0, 8e-3}},
                              {},
                              slanted_by(25 * degree, 40 * degree)};
    const FieldPlan plan(layers.scene());
    const TraceError worst = layers.worst_error(plan.simulate(plan.depths_m().front()).traces);
    BOOST_TEST_MESSAGE(in_words(worst));
    BOOST_TEST(worst.amplitude < 0.05);
    BOOST_TEST(worst.phase_rad < 4 * degree);
    BOOST_TEST(worst.delay_s < 3 * picosecond);
  }
}

BOOST_AUTO_TEST_CASE(in_full, *boost::unit_test::disabled()) {
  const std::vector<Vec3> receivers_m{{0, 0, 1e-3},     {0, 0, 10e-3},    {0, 0, 40e-3},
                                      {20e-3, 0, 2e-3}, {0, 20e-3, 2e-3}, {-20e-3, 10e-3, 10e-3}};
  check_slant(30, 40, {1, 0, 0}, receivers_m);
  check_slant(0, 0, {1, 0, 0}, receivers_m);
  check_slant(10, 0, {1, 0, 0}, receivers_m);
  check_slant(20, 0, {1, 0, 0}, receivers_m);
  check_slant(45, 0, {1, 0, 0}, receivers_m);
  check_slant(45, 0, {0, 1, 0}, receivers_m);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(depth_sweeps)

// Under the shallow implant, the fat ends 12 mm down and sends back a strong echo. The limits are the
// manual's.
BOOST_AUTO_TEST_CASE(a_shallow_run_has_a_shorter_grid_and_keeps_its_echoes) {
  LayeredScene layers{
      {{{"skin_dry", 2e-3}, {"fat", 18e-3}, {"muscle", 15e-3}, {"lung_inflated", std::nullopt}}},
      0,
      {1, 0, 0},
      {{0, 0, 2e-3}, {0, 0, 30e-3}}};
  const FieldPlan plan(layers.settings({8e-3, 25e-3, 60e-3}));
  for (const double depth_m : {8e-3, 25e-3}) {
    layers.depth_m = depth_m;
    const Run run = plan.simulate(depth_m);
    BOOST_TEST(run.grid_shape[2] < plan.summary().grid_shape[2]);
    const TraceError worst = layers.worst_error(run.traces);
    BOOST_TEST_MESSAGE(in_words(worst));
    BOOST_TEST(worst.amplitude < 0.05);
    BOOST_TEST(worst.phase_rad < 3 * degree);
    BOOST_TEST(worst.delay_s < 3 * picosecond);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(random_scenes)

namespace {

/// Band, layers, depth, slant, the dipole's direction and the receivers' places are all drawn.
LayeredScene random_scene(std::uint64_t seed) {
  RandomEngine random = random_stream(seed, {3});
  constexpr std::array pulses{
      Pulse{}, Pulse{}, Pulse{0.9e9, 0.2e9}, Pulse{2.45e9, 0.5e9}, Pulse{3e9, 1.5e9}, Pulse{6.5e9, 0.5e9}};
  constexpr std::array organs{"heart", "lung_inflated", "liver", "blood", "muscle", "stomach"};
  LayeredScene layers;
  layers.pulse = pulses.at(random() % pulses.size());
  const double scale = std::min(1.0, 4.1e9 / layers.pulse.center_hz);
  layers.body.layers = {{"skin_dry", real_between(random, 1e-3, 3e-3)},
                        {"fat", real_between(random, 3e-3, 20e-3)},
                        {"muscle", real_between(random, 5e-3, 20e-3)},
                        {organs.at(random() % organs.size()), std::nullopt}};
  layers.depth_m = scale * real_between(random, 12e-3, 55e-3);
  if (whole_between(random, 0, 1) == 0) layers.direction = as_vec3(any_direction(random));
  if (whole_between(random, 0, 2) == 0)
    layers.grid_axes = slanted_by(real_between(random, 0.05, pi / 4), real_between(random, 0, 2 * pi));
  const double aside_m = whole_between(random, 0, 2) == 0 ? 0 : scale * real_between(random, 5e-3, 30e-3);
  for (int receiver = 0; receiver < 2; ++receiver) {
    layers.receivers_m.push_back({aside_m * real_between(random, -1, 1),
                                  aside_m * real_between(random, -1, 1),
                                  1e-3 * std::exp(real_between(random, 0, std::log(60)))});
  }
  return layers;
}

/// How `check`'s expected errors compare with the true ones. The median is a measurement, with no verdict.
class ExpectationScore {
 public:
  void add(const FieldError& expected, const FieldError& found) {
    const std::array ratios{expected.amplitude / found.amplitude, expected.phase_rad / found.phase_rad,
                            expected.delay_s / found.delay_s};
    overestimates_.insert(overestimates_.end(), ratios.begin(), ratios.end());
    if (std::ranges::min(ratios) < 1) ++exceeded_;
  }

  void check() {
    BOOST_TEST_REQUIRE(!overestimates_.empty());
    std::ranges::sort(overestimates_);
    const double median = overestimates_[overestimates_.size() / 2];
    const std::size_t scenes = overestimates_.size() / 3;
    BOOST_TEST_MESSAGE(
        fmt::format("{} of {} scenes exceed what was expected, which is {:.2f} times the error in the median",
                    exceeded_, scenes, median));
    BOOST_TEST(20 * exceeded_ <= scenes);
  }

 private:
  std::vector<double> overestimates_;
  std::size_t exceeded_ = 0;
};

}  // namespace

// The first has a band of 8 %, in which rounded mixtures can delay the pulse. The second has receivers high
// over a slanted skin, which see any kink in it. The limits are the manual's.
BOOST_AUTO_TEST_CASE(delays_are_right_in_a_narrow_band_and_high_over_a_slant) {
  for (const std::uint64_t seed : {5069, 5125}) {
    const LayeredScene layers = random_scene(seed);
    const FieldPlan plan(layers.scene());
    BOOST_TEST(layers.worst_error(plan.simulate(plan.depths_m().front()).traces).delay_s < 3 * picosecond);
  }
}

// Simulates nothing: the true errors are those that `in_full` once printed.
BOOST_AUTO_TEST_CASE(as_recorded) {
  std::ifstream file(std::filesystem::path(ENDORANGE_SOURCE_DIR) / "tests/validation/random_scenes.csv");
  ExpectationScore score;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("score,")) continue;
    std::ranges::replace(line, ',', ' ');
    std::string use;
    std::uint64_t seed = 0;
    double percent = 0, phase_deg = 0, delay_ps = 0;
    std::istringstream(line) >> use >> seed >> percent >> phase_deg >> delay_ps;
    score.add(FieldPlan(random_scene(seed).scene()).summary().expected_error,
              {percent / 100, phase_deg * degree, delay_ps * picosecond});
  }
  score.check();
}

// The rules have seen seeds below 8000.
BOOST_AUTO_TEST_CASE(in_full, *boost::unit_test::disabled()) {
  ExpectationScore score;
  for (std::uint64_t seed = 8000; seed < 8200; ++seed) {
    const LayeredScene layers = random_scene(seed);
    const FieldPlan plan(layers.scene());
    const TraceError worst = layers.worst_error(plan.simulate(plan.depths_m().front()).traces);
    score.add(plan.summary().expected_error, worst);
    BOOST_TEST_MESSAGE(fmt::format("score,{},{:.3f},{:.3f},{:.3f}", seed, 100 * worst.amplitude,
                                   worst.phase_rad / degree, worst.delay_s / picosecond));
  }
  score.check();
}

BOOST_AUTO_TEST_SUITE_END()
