#include <omp.h>

#include <boost/test/unit_test.hpp>
#include <set>

#include "endorange/solver/workloads.hpp"
#include "random_model.hpp"

BOOST_AUTO_TEST_SUITE(engines)

using namespace endorange;

namespace {

using testing::hand_over;
using testing::monitored_model;
using testing::random_model;
using testing::whole_between;

void require_identical(const Traces& actual, const Traces& expected) {
  for (std::size_t index = 0; index < expected.receivers.size(); ++index) {
    BOOST_TEST_REQUIRE((actual.receivers[index].e_v_per_m == expected.receivers[index].e_v_per_m));
    BOOST_TEST_REQUIRE((actual.receivers[index].h_a_per_m == expected.receivers[index].h_a_per_m));
  }
  BOOST_TEST_REQUIRE(actual.ports[0].voltage_v == expected.ports[0].voltage_v);
}

void require_identical_sums(const Simulation& actual, const Simulation& expected, const Model& model) {
  for (std::size_t monitor = 0; monitor < model.monitors.size(); ++monitor) {
    const CellBox& cells = model.monitors[monitor].cells;
    BOOST_TEST_REQUIRE(std::ranges::max(expected.monitor_plane(monitor, 5)) > 0);
    for (int k = cells.first[2]; k < cells.end[2]; ++k)
      BOOST_TEST_REQUIRE((actual.monitor_plane(monitor, k) == expected.monitor_plane(monitor, k)));
  }
}

constexpr double duration_s = 0.22e-9;  // Crosses the grid, and more than one batch of steps.

}  // namespace

BOOST_AUTO_TEST_CASE(every_instruction_set_matches_the_reference_loop) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Model model = random_model(seed);
    const Traces expected = testing::run_for(model, duration_s, {.reference = true});
    BOOST_TEST_REQUIRE(expected.receivers[0].e_v_per_m.back()[0] != 0);
    for (const std::string& instruction_set : instruction_sets()) {
      BOOST_TEST_INFO_SCOPE("seed " << seed << ", " << instruction_set);
      const Traces actual = testing::run_for(model, duration_s, {.instruction_set = instruction_set});
      if (instruction_set != "SSE4" && instruction_set != "portable") require_identical(actual, expected);
      // Without fused multiply-add, each of some 100 steps rounds differently by 1e-7 of the strongest field,
      // which is up to 100 times a probe's.
      BOOST_TEST(testing::relative_difference(actual.receivers[0].e_v_per_m,
                                              expected.receivers[0].e_v_per_m) < 1e-4);
    }
  }
}

BOOST_AUTO_TEST_CASE(traces_are_bit_identical_for_any_threads_and_tiles) {
  const int usual_threads = omp_get_max_threads();
  for (std::uint64_t seed = 20; seed < 26; ++seed) {
    const Model model = testing::lit_model(seed);
    omp_set_num_threads(1);
    const Traces expected = testing::run_for(model, duration_s, {.tile = TileShape{1000, 1}});
    RandomEngine random = random_stream(seed, {99});
    for (const int threads : {1, 2, 3, 7}) {
      const TileShape tile{whole_between(random, 1, 24), whole_between(random, 1, 40),
                           whole_between(random, 1, 24), whole_between(random, 1, 4)};
      BOOST_TEST_INFO_SCOPE("seed " << seed << ", " << threads << " threads, " << tile.rows << " x "
                                    << tile.steps);
      omp_set_num_threads(threads);
      require_identical(testing::run_for(model, duration_s, {.tile = tile}), expected);
    }
  }
  omp_set_num_threads(usual_threads);
}

BOOST_AUTO_TEST_CASE(traces_do_not_depend_on_how_the_steps_are_asked_for) {
  const Model model = random_model(32);
  Simulation at_once(model), piecemeal(model);
  at_once.advance(120);
  for (const int steps : {1, 1, 17, 100, 1}) piecemeal.advance(steps);
  require_identical(piecemeal.traces(), at_once.traces());
}

BOOST_AUTO_TEST_CASE(state_passes_between_engines_and_lane_widths) {
  for (std::uint64_t seed = 40; seed < 46; ++seed) {
    const Model model = monitored_model(seed);
    Simulation unbroken(model), reference(model, {.reference = true});
    unbroken.advance(80);
    reference.advance(37);
    // The state goes through every layout in turn, but only those with fused multiply-add may take steps.
    for (const std::string& instruction_set : instruction_sets()) {
      Simulation carrier(model, {.instruction_set = instruction_set}), last(model);
      hand_over(reference, carrier);
      hand_over(carrier, last);
      last.advance(43);
      require_identical(last.traces(), unbroken.traces());
      require_identical_sums(last, unbroken, model);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_medium_of_its_own_on_most_edges_matches_the_reference_loop) {
  for (std::uint64_t seed = 70; seed < 74; ++seed) {
    Model model = random_model(seed);
    model.sample_plane = [seed, few = model.sample_plane](int k) {
      RandomEngine random = random_stream(seed, {static_cast<std::uint64_t>(k), 1});
      PlaneMedia media = few(k);
      for (auto& edges : media.edges) {
        for (std::uint32_t& entry : edges) {
          if (entry == PlaneMedia::metal || testing::whole_between(random, 0, k) > 2) continue;
          Medium own = media.palette[entry];
          own.eps_inf += testing::real_between(random, 0, 5);
          entry = static_cast<std::uint32_t>(media.palette.size());
          media.palette.push_back(own);
        }
      }
      return media;
    };
    const Traces expected = testing::run_for(model, duration_s, {.reference = true});
    for (const std::string& name : instruction_sets()) {
      if (name != "SSE4" && name != "portable")
        require_identical(testing::run_for(model, duration_s, {.instruction_set = name}), expected);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_anatomy_workload_is_as_mixed_as_a_real_chest) {
  constexpr int lanes = 16;
  const Model model = workload_model(find_workload("anatomy"));
  double vectors = 0, mixed = 0, media = 0;
  for (int k = 0; k < 120; k += 17) {
    const PlaneMedia plane = model.sample_plane(k);
    for (const auto& edges : plane.edges) {
      for (auto first = edges.begin(); first != edges.end(); first += lanes, ++vectors) {
        const auto distinct = static_cast<double>(std::set(first, first + lanes).size());
        mixed += distinct > 1 ? 1 : 0;
        media += distinct;
      }
    }
  }
  BOOST_TEST_MESSAGE(mixed / vectors << " of the vectors are mixed, and the mean has " << media / vectors);
  // Counted in the rows with tissue of cases/austinman_chest.toml, at a depth of 50 mm.
  BOOST_TEST(mixed / vectors >= 0.61);
  BOOST_TEST(media / vectors >= 3.7);
}

BOOST_AUTO_TEST_SUITE_END()

// CTest runs this suite under mpirun.
BOOST_AUTO_TEST_SUITE(on_ranks, *boost::unit_test::disabled())

using namespace engines;

BOOST_AUTO_TEST_CASE(traces_and_monitors_are_bit_identical_on_any_ranks) {
  Ranks::run([] {
    BOOST_TEST_REQUIRE(Ranks::world().count() > 1);
    for (std::uint64_t seed = 50; seed < 62; ++seed) {
      BOOST_TEST_INFO_SCOPE("seed " << seed);
      const Model model = seed / 2 % 2 == 0 ? random_model(seed) : monitored_model(seed);
      Simulation shared(model, {.ranks = Ranks::world()}), alone(model);
      shared.advance(std::llround(duration_s / model.time_step_s));
      alone.advance(shared.steps());
      require_identical(shared.traces(), alone.traces());
      require_identical_sums(shared, alone, model);
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
