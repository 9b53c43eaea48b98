#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/test/unit_test.hpp>

#include "exact_fields.hpp"
#include "implant_rig.hpp"

BOOST_AUTO_TEST_SUITE(lossy_sphere)

using namespace endorange;
using namespace endorange::testing;

namespace {

constexpr double series_hz = 4e9, ball_radius_m = 12e-3;
constexpr Phasor muscle_at_4_ghz{50.8, -13.6};

/// Its top is at the origin.
class MuscleBall final : public Body {
 public:
  explicit MuscleBall(double radius_m) : radius_m_(radius_m) {}

  [[nodiscard]] const std::vector<Tissue>& tissues() const override { return tissues_; }
  [[nodiscard]] std::string name() const override { return "ball"; }
  [[nodiscard]] std::string digest() const override { return std::to_string(radius_m_); }

  [[nodiscard]] Column column(double x_m, double y_m) const override {
    const Slab below{outside_air, -std::numeric_limits<double>::infinity()};
    const double squared_m2 = radius_m_ * radius_m_ - (x_m * x_m + y_m * y_m);
    if (squared_m2 <= 0) return {below};
    return {{outside_air, std::sqrt(squared_m2) - radius_m_}, {1, -std::sqrt(squared_m2) - radius_m_}, below};
  }

 private:
  double radius_m_;
  std::vector<Tissue> tissues_{find_tissue("air", {}, ""), find_tissue("muscle", {}, "")};
};

/// The size of the difference of two complex vectors, over that of the second.
double vector_error(Phasor3 field, const Phasor3& truth) {
  for (int axis = 0; axis < 3; ++axis) field[axis] -= truth[axis];
  return std::sqrt(std::abs(inner_product(field, field) / inner_product(truth, truth)));
}

Phasor3 scaled_field(Phasor3 field, Phasor factor) {
  for (Phasor& part : field) part *= factor;
  return field;
}

struct BallCase {
  double off_centre_m, cell_m;
  bool grid_corrected = true;
};

/// Above, aslant, beside and below.
constexpr std::array<Vec3, 8> ball_directions{
    {{0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}, {1, 0, 0}, {0, 1, 0}, {1, 2, -2}, {0, 0, -1}}};

/// Of E, 5 mm from the surface, over the band and the directions.
double worst_error_around_ball(const BallCase& ball) {
  const MuscleBall body(ball_radius_m);
  const double half_m = ball_radius_m + 8e-3;
  ImplantRig rig(
      body, {.depth_m = ball_radius_m - ball.off_centre_m,
             .box = {{-half_m, -half_m, -half_m - ball_radius_m}, {half_m, half_m, half_m - ball_radius_m}},
             .cell_m = {ball.cell_m, ball.cell_m, ball.cell_m},
             .grid_corrected = ball.grid_corrected});
  for (const Vec3& to : ball_directions) {
    const double scale_m = (ball_radius_m + 5e-3) / std::hypot(to[0], to[1], to[2]);
    rig.model.probes.push_back({{to[0] * scale_m, to[1] * scale_m, to[2] * scale_m - ball_radius_m}});
  }
  const Traces traces = rig.run(2 * nanosecond);

  std::vector<double> percents;
  for (const ReceiverTrace& receiver : traces.receivers) {
    const Vec3 at_m{receiver.position_m[0], receiver.position_m[1], receiver.position_m[2] + ball_radius_m};
    double worst = 0;
    for (const double hz : band_frequencies_hz()) {
      const exact::Sphere sphere{ball_radius_m, ball.off_centre_m,
                                 relative_permittivity(body.tissues()[1], hz)};
      worst = std::max(vector_error(per_unit_source(receiver.e_v_per_m, traces, hz),
                                    exact::outside_sphere(sphere, hz, at_m)),
                       worst);
    }
    percents.push_back(100 * worst);
  }
  BOOST_TEST_MESSAGE(fmt::format("{:g} mm        {:.2f} mm  {:9} {:5.1f}", ball.off_centre_m / millimetre,
                                 ball.cell_m / millimetre, fit_name(ball.grid_corrected),
                                 fmt::join(percents, " ")));
  return std::ranges::max(percents) / 100;
}

// On the longest way out, L, the grid loses up to kL (kΔ)² / 24 in phase. The source and the surface each add
// an error of the order (kΔ)² / 8. At 0.5 mm that comes to 8 % from the centre, and 10 % from 6 mm off it.
double check_ball(const BallCase& ball) {
  constexpr double k_per_m = 725;  // Muscle at 4.8 GHz.
  const double error = worst_error_around_ball(ball), path_m = ball_radius_m + ball.off_centre_m;
  BOOST_TEST(error < std::pow(k_per_m * ball.cell_m, 2) * (k_per_m * path_m / 24 + 0.25));
  return error;
}

}  // namespace

BOOST_AUTO_TEST_CASE(series_without_contrast_is_the_unbounded_field) {
  for (const double dipole_z_m : {0.0, 9e-3}) {
    for (const Vec3& at_m : {Vec3{0, 0, 25e-3}, Vec3{11e-3, -17e-3, 13e-3}, Vec3{-20e-3, 5e-3, -15e-3}}) {
      const Phasor3 series =
          exact::outside_sphere({15e-3, dipole_z_m, muscle_at_4_ghz, muscle_at_4_ghz}, series_hz, at_m);
      // The series moves a centred dipole by 1e-9 of the radius, which is 1e-8 rad.
      BOOST_TEST(vector_error(series, exact::unbounded(muscle_at_4_ghz, series_hz,
                                                       {at_m[0], at_m[1], at_m[2] - dipole_z_m})) < 1e-7);
    }
  }
}

BOOST_AUTO_TEST_CASE(series_for_a_small_sphere_is_the_screened_dipole_of_electrostatics) {
  const Vec3 at_m{30e-3, 20e-3, -40e-3};
  const Phasor3 screened = scaled_field(exact::unbounded(1, series_hz, at_m), 3.0 / (muscle_at_4_ghz + 2.0));
  // The first correction is of the order (ka)² = 4e-5.
  BOOST_TEST(vector_error(exact::outside_sphere({10e-6, 0, muscle_at_4_ghz}, series_hz, at_m), screened) <
             4e-5);
}

BOOST_AUTO_TEST_CASE(series_for_a_large_sphere_is_fresnels_transmission) {
  constexpr double radius_m = 0.5, depth_m = 2e-3, height_m = 1000;
  const Phasor index = std::sqrt(muscle_at_4_ghz);
  const Phasor crossing = std::exp(-exact::j * exact::vacuum_wavenumber_per_m(series_hz) * index * depth_m);
  const Phasor3 flat =
      scaled_field(exact::unbounded(1, series_hz, {0, 0, height_m}), 2.0 / (1.0 + index) * crossing);
  const Phasor3 series = exact::outside_sphere({radius_m, radius_m - depth_m, muscle_at_4_ghz}, series_hz,
                                               {0, 0, radius_m + height_m});
  // Curvature enters as depth / radius = 0.4 %, and as 1 / (n k radius) = 0.3 %.
  BOOST_TEST(vector_error(series, flat) < 0.007);
}

BOOST_AUTO_TEST_CASE(off_centre_dipole_matches_the_series) { check_ball({6e-3, 0.5e-3}); }

BOOST_AUTO_TEST_CASE(in_full, *boost::unit_test::disabled()) {
  BOOST_TEST_MESSAGE("off centre  cells    fit        error of E, %, in each direction from above to below");
  for (const double off_centre_m : {0.0, 6e-3}) {
    check_ball({off_centre_m, 0.5e-3, false});
    const double coarse = check_ball({off_centre_m, 1e-3}), usual = check_ball({off_centre_m, 0.5e-3});
    // Only first order is certain, since a mixture on an edge does not know how the surface slants.
    BOOST_TEST(usual < coarse / 2);
    BOOST_TEST(worst_error_around_ball({off_centre_m, 0.25e-3}) < usual / 2);
  }
}

BOOST_AUTO_TEST_SUITE_END()
