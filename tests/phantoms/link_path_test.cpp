#include "endorange/phantoms/link_path.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <limits>

using namespace endorange;

BOOST_AUTO_TEST_SUITE(link_path)

/// Muscle on lung, with a round rod along y that lies 10 mm deep.
struct RodBody : Body {
  static constexpr double radius_m = 4e-3;
  std::vector<Tissue> all;

  explicit RodBody(const std::string& rod) : all{{"air"}, {"muscle"}, {rod}, {"lung_inflated"}} {}
  const std::vector<Tissue>& tissues() const override { return all; }
  std::string name() const override { return "rod"; }
  std::string digest() const override { return ""; }
  Column column(double x_m, double /*y_m*/) const override {
    Column slabs{{0, 0}, {1, -0.03}, {3, -std::numeric_limits<double>::infinity()}};
    if (std::abs(x_m) >= radius_m) return slabs;
    const double half_m = std::sqrt(radius_m * radius_m - x_m * x_m);
    slabs.insert(slabs.begin() + 1, {{1, -0.01 + half_m}, {2, -0.01 - half_m}});
    return slabs;
  }
};

BOOST_AUTO_TEST_CASE(lengths_are_the_chords_of_a_round_rib) {
  const RodBody body("bone_cortical");
  const double step_m = 20e-6;  // Of Body::line.
  for (const double x_m : {0.0, 0.005, -0.012, 0.03}) {
    const Vec3 to_m{x_m, 0, 0.01};
    const double length_m = std::hypot(x_m, 0.05);
    const double miss_m = 0.03 * std::abs(x_m) / length_m;  // Of the rod's axis.
    const double chord_m = 2 * std::sqrt(std::max(0.0, std::pow(RodBody::radius_m, 2) - miss_m * miss_m));
    const ObstacleLengths lengths_m = obstacle_lengths_m(body, {0, 0, -0.04}, to_m);
    // Each crossing is off by at most half a step.
    BOOST_TEST(std::abs(lengths_m[0] - chord_m) < step_m);
    BOOST_TEST(std::abs(lengths_m[1] - length_m / 5) < step_m);
    BOOST_TEST(lengths_m[2] == 0);
  }
  const double level_m = obstacle_lengths_m(body, {-0.01, 0, -0.01}, {0.01, 0, -0.01})[0];
  BOOST_TEST(std::abs(level_m - 2 * RodBody::radius_m) < step_m);
}

BOOST_AUTO_TEST_CASE(obstacles_go_by_whole_words_and_the_outer_air_is_none) {
  const auto through = [](const std::string& rod) {
    return obstacle_lengths_m(RodBody(rod), {0, 0, -0.03}, {0, 0, 0.05});
  };
  BOOST_TEST(through("internal_air")[2] == 8e-3, boost::test_tools::tolerance(1e-12));
  BOOST_TEST(through("Rib bone")[0] == 8e-3, boost::test_tools::tolerance(1e-12));
  for (const char* soft : {"cartilage", "gastric_wall", "hair"})
    BOOST_TEST((through(soft) == ObstacleLengths{}));
}

BOOST_AUTO_TEST_SUITE_END()
