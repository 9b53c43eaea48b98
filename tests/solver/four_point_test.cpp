#include <boost/test/unit_test.hpp>
#include <numeric>

#include "endorange/solver/stencil.hpp"
#include "random_model.hpp"

BOOST_AUTO_TEST_SUITE(four_points)

using namespace endorange;
using namespace endorange::testing;

namespace {

Vec3 random_direction(RandomEngine& random) {
  Vec3 direction{real_between(random, -1, 1), real_between(random, -1, 1), real_between(random, 0.1, 1)};
  const double length = std::hypot(direction[0], direction[1], direction[2]);
  for (double& part : direction) part /= length;
  return direction;
}

double strongest(const VectorTrace& trace, std::size_t first, std::size_t end) {
  float peak = 0;
  for (std::size_t n = first; n < end; ++n) peak = std::max(peak, std::abs(trace[n][2]));
  return peak;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_lossless_box_rings_on_at_the_time_step_and_diverges_just_above_it) {
  for (std::uint64_t seed = 1; seed < 8; seed += 2) {
    Model model = random_model(seed, 14);
    model.sample_plane = uniform_model(model.grid.shape(), 1e-3, Medium{}).sample_plane;
    model.pml.cells = 0;
    model.ports.clear();
    model.steps_per_sample = 1;
    // A kick, which rings every mode.
    model.dipoles[0].moment_a_m = [step_s = model.time_step_s](double time_s) {
      return time_s < step_s ? 1 : 0;
    };
    const VectorTrace e = run_for(model, 6000 * model.time_step_s).receivers[0].e_v_per_m;
    BOOST_TEST(strongest(e, 5000, 6000) < 2 * strongest(e, 0, 1000));
    model.time_step_s *= 1.06;
    BOOST_CHECK_THROW(run_for(model, 6000 * model.time_step_s), std::runtime_error);
  }
}

BOOST_AUTO_TEST_CASE(swapping_source_and_probe_changes_nothing_on_any_grid) {
  for (std::uint64_t seed = 11; seed < 20; seed += 2) {
    Model start = random_model(seed);
    start.pml.cells = 0;  // The ends would reach into it.
    RandomEngine random = random_stream(seed, {7});
    std::array ends{start.probes[0], start.probes[1]};
    ends[0].surroundings.interface = {ends[0].position_m, random_direction(random)};
    const std::array directions{random_direction(random), random_direction(random)};
    const auto received = [&](int from, int to) {
      Model model = start;
      model.ports.clear();
      model.dipoles = {{ends[from].position_m, directions[from], short_waveform, ends[from].surroundings}};
      model.probes = {ends[to]};
      VectorTrace trace = run_for(model, 1e-9).receivers[0].e_v_per_m;
      for (auto& e : trace)
        e = {static_cast<float>(std::inner_product(e.begin(), e.end(), directions[to].begin(), 0.0)), 0, 0};
      return trace;
    };
    // Float32 rounds the field at the source, which is up to 1000 times that at the probe, by 1e-7.
    BOOST_TEST(relative_difference(received(0, 1), received(1, 0)) < 2e-4);
  }
}

BOOST_AUTO_TEST_CASE(a_probe_beside_an_interface_reads_a_quadratic_field_from_its_own_side_alone) {
  for (std::uint64_t seed = 21; seed < 40; ++seed) {
    const Model model = random_model(seed);
    RandomEngine random = random_stream(seed, {8});
    const Vec3 at_m = model.probes[0].position_m, normal = random_direction(random);
    const auto field = [&](const Vec3& place_m) {
      const Vec3 mm{1e3 * (place_m[0] - at_m[0]), 1e3 * (place_m[1] - at_m[1]), 1e3 * (place_m[2] - at_m[2])};
      const bool is_beyond = std::inner_product(mm.begin(), mm.end(), normal.begin(), 0.0) < 0;
      return is_beyond ? 1e6 : 1 + mm[0] - 0.3 * mm[1] * mm[2] + 0.2 * mm[2] * mm[2];
    };
    double sum = 0;
    const int component = static_cast<int>(seed % 3);
    for (const WeightedPoint& term :
         interpolation_stencil(model.grid, Field::e, component, {at_m, {Interface{at_m, normal}}})) {
      Vec3 place_m = model.grid.node_m(term.point.cell);
      place_m[component] = model.grid.axes[component].centre_m(term.point.cell[component]);
      sum += term.weight * field(place_m);
    }
    BOOST_TEST(sum == 1, boost::test_tools::tolerance(1e-3));  // The fit's ridge.
  }
}

BOOST_AUTO_TEST_SUITE_END()
