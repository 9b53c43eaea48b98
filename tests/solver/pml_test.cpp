#include <boost/test/unit_test.hpp>

#include "models.hpp"

BOOST_AUTO_TEST_SUITE(pml)

using namespace endorange;
using namespace endorange::testing;

namespace {

Medium chest_at(double z_m) {
  if (z_m < -4e-3) return muscle;
  if (z_m < 2e-3) return fat;
  return z_m < 4e-3 ? skin : Medium{};
}

}  // namespace

BOOST_AUTO_TEST_CASE(echo_with_tissue_layers_running_in_is_below_50_db) {
  // The wide box's own echo is far weaker: its PML is farther off and twice as thick.
  const auto traces_with = [](int inner_cells, int pml_cells) {
    const int cells = inner_cells + 2 * pml_cells;
    Model model = layered_model({cells, cells, cells}, 0.5e-3, chest_at);
    model.pml.cells = pml_cells;
    model.dipoles.push_back({.position_m = {0, 0, -7e-3}, .moment_a_m = short_waveform});
    for (const double z_m : {-10e-3, -1e-3, 6e-3, 10e-3}) {
      for (const double aside_m : {0.0, 10e-3}) model.probes.push_back({{aside_m / 2, aside_m, z_m}});
    }
    return run_for(model, 1.6e-9);
  };
  const Traces narrow = traces_with(48, 8), wide = traces_with(80, 16);
  for (std::size_t probe = 0; probe < wide.receivers.size(); ++probe) {
    const double echo_db = 20 * std::log10(relative_difference(narrow.receivers[probe].e_v_per_m,
                                                               wide.receivers[probe].e_v_per_m));
    BOOST_TEST_MESSAGE("probe " << probe << ": echo " << echo_db << " dB");
    BOOST_TEST(echo_db < -50);
  }
}

BOOST_AUTO_TEST_CASE(nothing_grows_in_100000_steps_with_tissue_in_the_pml) {
  Model model = layered_model({24, 24, 40}, 0.5e-3, chest_at);
  model.steps_per_sample = 10;
  model.dipoles.push_back({{0.3e-3, 0.2e-3, -3e-3}, {0.6, 0.48, 0.64}, short_waveform});
  model.probes = {{{1e-3, 1e-3, -5e-3}}, {{1e-3, -1e-3, 5e-3}}, {{5e-3, 5e-3, 3e-3}}};
  Simulation simulation(model);
  simulation.advance(100'000);
  for (const ReceiverTrace& receiver : simulation.traces().receivers) {
    const auto level_db = [&](std::size_t tenth) {
      float strongest = 0;
      for (std::size_t n = 1000 * tenth; n < 1000 * (tenth + 1); ++n) {
        for (const float e : receiver.e_v_per_m[n]) strongest = std::max(strongest, std::abs(e));
      }
      return 20 * std::log10(strongest);
    };
    BOOST_TEST_MESSAGE("second tenth " << level_db(1) - level_db(0) << " dB, last "
                                       << level_db(9) - level_db(0));
    BOOST_TEST(level_db(9) <= level_db(1));
    // What is left is static charge from the pulse's switch-on, 88 dB down, and from rounding.
    BOOST_TEST(level_db(9) < level_db(0) - 80);
  }
}

BOOST_AUTO_TEST_SUITE_END()
