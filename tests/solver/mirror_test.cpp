#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "endorange/support/random.hpp"
#include "random_model.hpp"

namespace endorange {
BOOST_AUTO_TEST_SUITE(mirrors)

/// Graded, with the mirror at node 0 or through the middle of cell 0.
GridAxis half_axis(Mirror mirror, bool cuts_cell, bool four_points, RandomEngine& random) {
  GridAxis axis{{cuts_cell ? -0.5e-3 : 0, cuts_cell ? 0.5e-3 : 1e-3}, mirror};
  for (int cell = 0; cell < 14; ++cell)
    axis.nodes_m.push_back(axis.nodes_m.back() + 1e-3 + 1e-6 * static_cast<double>(random() % 400));
  if (four_points) testing::widen_at_random(axis, random);
  return axis;
}

Traces traces_of(const Grid& grid, int source_axis, bool is_port) {
  Model model;
  model.grid = grid;
  model.pml = {6, 3e9};
  model.time_step_s = 1.5e-12;
  model.relaxation_times_s = {20e-12};
  model.sample_plane = [&grid](int k) {
    PlaneMedia media{{k < 11 ? Medium{6, 0.5, {9}} : Medium{}}, {}};
    for (auto& entries : media.edges) entries.assign(std::size_t{1} * grid.shape()[0] * grid.shape()[1], 0);
    return media;
  };
  const auto waveform = [](double time_s) { return std::pow(std::sin(2e10 * time_s), 3); };
  Vec3 along{}, across{};
  along[source_axis] = 1;
  across[source_axis == 0 ? 1 : 0] = 1.6e-3;
  if (is_port) {
    const double half_m = source_axis == 2
                              ? 1e-3
                              : grid.unfolded()
                                    .axes[source_axis]
                                    .nodes_m[grid.unfolded().axes[source_axis].nearest_node(0.9e-3)];
    const auto terminal = [&](double side) {
      return Vec3{side * half_m * along[0], side * half_m * along[1], side * half_m * along[2]};
    };
    model.ports.push_back({terminal(-1), terminal(1), 50, waveform, across});
  } else {
    model.dipoles.push_back({{0, 0, 0.3e-3}, along, waveform});
  }
  model.probes = {{{0, 0, 3e-3}}, {{0.3e-3, -0.2e-3, 4e-3}}, {{-5e-3, 4e-3, 2e-3}}, {{-3e-3, -6e-3, -2e-3}}};
  Simulation simulation(std::move(model));
  simulation.advance(192);
  return simulation.traces();
}

void check_same_field(const VectorTrace& half, const VectorTrace& whole) {
  float peak = 0, error = 0;
  for (std::size_t sample = 0; sample < whole.size(); ++sample) {
    for (int axis = 0; axis < 3; ++axis) {
      peak = std::max(peak, std::abs(whole[sample][axis]));
      error = std::max(error, std::abs(half[sample][axis] - whole[sample][axis]));
    }
  }
  // The equations are the same, so only rounding differs.
  BOOST_TEST(error <= 1e-4 * peak);
}

BOOST_AUTO_TEST_CASE(a_quarter_has_the_fields_of_the_whole) {
  RandomEngine random = random_stream(5, {});
  for (const int source_axis : {0, 1, 2}) {
    for (const auto& [cuts_cell, four_points] :
         {std::pair{false, false}, {true, false}, {false, true}, {true, true}}) {
      Grid quarter;
      for (const int axis : {0, 1}) {
        quarter.axes[axis] = half_axis(axis == source_axis ? Mirror::electric : Mirror::magnetic,
                                       cuts_cell && axis == source_axis, four_points, random);
      }
      quarter.axes[2] = GridAxis::uniform(-10e-3, 1e-3, 22);
      for (const bool is_port : {false, true}) {
        BOOST_TEST_CONTEXT("source along " << source_axis << ", cut " << cuts_cell << ", four points "
                                           << four_points << ", port " << is_port) {
          const Traces folded = traces_of(quarter, source_axis, is_port),
                       whole = traces_of(quarter.unfolded(), source_axis, is_port);
          for (std::size_t probe = 0; probe < whole.receivers.size(); ++probe) {
            check_same_field(folded.receivers[probe].e_v_per_m, whole.receivers[probe].e_v_per_m);
            // H vanishes on the axis of an upright source. Beside it rounding shows too, unless that is
            // symmetric, as in Yee's differences.
            if (source_axis != 2 || probe > (four_points ? 1U : 0U))
              check_same_field(folded.receivers[probe].h_a_per_m, whole.receivers[probe].h_a_per_m);
          }
          if (is_port)
            BOOST_TEST(folded.ports[0].voltage_v[100] == whole.ports[0].voltage_v[100],
                       boost::test_tools::tolerance(1e-4));
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_staircase_keeps_within_half_a_cell_of_its_line) {
  const GridAxis axis = GridAxis::uniform(0, 1, 20);
  const Grid grid{{axis, axis, axis}};
  RandomEngine random = random_stream(6, {});
  const auto anywhere = [&] {
    std::uniform_real_distribution<> place(0, 20);
    return Vec3{place(random), place(random), place(random)};
  };
  for (int trial = 0; trial < 50; ++trial) {
    const Vec3 from = anywhere(), to = anywhere();
    const std::vector<Index3> nodes = grid.staircase(from, to);
    for (int point = 0; point <= 100; ++point) {
      Index3 nearest{};
      for (int along = 0; along < 3; ++along)
        nearest[along] = axis.nearest_node(std::lerp(from[along], to[along], point / 100.0));
      BOOST_TEST_REQUIRE(std::ranges::count(nodes, nearest) == 1);
    }
    int edges = 0;
    for (int along = 0; along < 3; ++along) edges += std::abs(nodes.back()[along] - nodes.front()[along]);
    BOOST_TEST(std::ssize(nodes) == edges + 1);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace endorange
