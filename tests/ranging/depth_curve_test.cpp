#include "endorange/ranging/depth_curve.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "endorange/support/random.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(depth_curves)

using boost::test_tools::tolerance;

template <class Path>
std::vector<PermittivityPoint> points_along(int count, const Path& path_m) {
  std::vector<PermittivityPoint> points;
  for (int i = 0; i < count; ++i) {
    const double depth_m = 0.04 + 0.02 * i / (count - 1);
    points.push_back({.depth_m = depth_m, .permittivity = std::pow(path_m(depth_m) / depth_m, 2)});
  }
  return points;
}

double path_under_fat_m(double depth_m) { return 7 * depth_m - 0.06; }

BOOST_AUTO_TEST_CASE(both_curves_find_depths_between_the_points) {
  const auto points = points_along(11, path_under_fat_m);
  const DepthCurve sines = fit_depth_curve(points, {});
  const DepthCurve line = fit_depth_curve(points, {.curve = CalibrationCurve::straight_line});
  for (int millimetres = 41; millimetres < 60; millimetres += 2) {
    const double depth_m = millimetres * 1e-3;
    BOOST_TEST(line.depth_m(path_under_fat_m(depth_m)) == depth_m, tolerance(1e-10));
    // A fortieth of what the default jitter does.
    BOOST_TEST(std::abs(sines.depth_m(path_under_fat_m(depth_m)) - depth_m) < 0.01e-3);
  }
}

BOOST_AUTO_TEST_CASE(cross_validation_adds_sines_for_a_ripple) {
  const auto rippled_m = [](double depth_m) { return depth_m * std::sqrt(40 + std::sin(500 * depth_m)); };
  const DepthCurve curve = fit_depth_curve(points_along(11, rippled_m), {});
  BOOST_TEST(curve.sines.size() > 1U);
  for (int millimetres = 41; millimetres < 60; millimetres += 2) {
    // The ripple is worth 0.6 mm; a tenth of it may be left.
    BOOST_TEST(std::abs(curve.depth_m(rippled_m(millimetres * 1e-3)) - millimetres * 1e-3) < 0.06e-3);
  }
}

BOOST_AUTO_TEST_CASE(beyond_the_calibration_it_goes_on_for_half_a_span) {
  const DepthCurve curve =
      fit_depth_curve(points_along(11, path_under_fat_m), {.curve = CalibrationCurve::straight_line});
  BOOST_TEST(curve.depth_m(path_under_fat_m(0.035)) == 0.035, tolerance(1e-10));
  BOOST_TEST(curve.depth_m(path_under_fat_m(0.067)) == 0.067, tolerance(1e-10));
  BOOST_TEST(curve.depth_m(-5) == 0.03, tolerance(1e-10));
  BOOST_TEST(curve.depth_m(5) == 0.07, tolerance(1e-10));
}

BOOST_AUTO_TEST_CASE(any_points_give_a_finite_curve_that_never_falls) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    RandomEngine random = random_stream(seed, {});
    const double slope = std::uniform_real_distribution(-7.0, 7.0)(random);
    const double scatter_m = std::uniform_real_distribution(0.0, 0.05)(random);
    const auto points = points_along(2 + static_cast<int>(seed % 13), [&](double depth_m) {
      return 0.3 + slope * (depth_m - 0.05) + std::uniform_real_distribution(-scatter_m, scatter_m)(random);
    });
    const DepthCurve curve = fit_depth_curve(
        points, {.curve = seed % 3 == 0 ? CalibrationCurve::straight_line : CalibrationCurve::sum_of_sines});
    double previous_m = 0;
    bool rises = true;
    for (int step = 0; step < 200; ++step) {
      const double depth_m = curve.depth_m(0.003 * step);
      rises = rises && depth_m >= previous_m && depth_m < 0.0701;
      previous_m = depth_m;
    }
    BOOST_TEST(rises, "seed " << seed);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
