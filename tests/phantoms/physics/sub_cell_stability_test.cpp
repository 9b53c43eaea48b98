#include <boost/test/unit_test.hpp>
#include <random>

#include "../../solver/models.hpp"
#include "endorange/phantoms/media_sampler.hpp"

namespace endorange::testing {
namespace {

/// Thin and thick wire, a helix, sheets and a solid, which run through each other.
Antenna tangle_of_metal(std::mt19937& random) {
  std::uniform_real_distribution<> unit(-1, 1);
  const auto point_m = [&] { return Vec3{3e-3 * unit(random), 3e-3 * unit(random), 3e-3 * unit(random)}; };
  Antenna antenna{.kind = AntennaKind::custom, .disc = {}, .custom = wire_dipole(4e-3, 0.1e-3, 1e-3, 50)};
  antenna.custom.parts.insert(
      antenna.custom.parts.end(),
      {{.shape = PartShape::wire, .points_m = {point_m(), point_m(), point_m()}, .radius_m = 0.01e-3},
       {.shape = PartShape::wire, .points_m = {point_m(), point_m()}, .radius_m = 0.7e-3},
       {.shape = PartShape::helix, .points_m = helix_points_m(point_m(), point_m(), 1e-3, 0.5, 0)},
       {.shape = PartShape::ellipse, .centre_m = point_m(), .size_m = {4e-3, 0, 3e-3}},
       {.centre_m = point_m(), .size_m = {3e-3, 4e-3, 0}},
       {.centre_m = point_m(), .size_m = {2e-3, 1e-3, 2e-3}}});
  antenna.tilt_rad = unit(random);
  antenna.azimuth_rad = unit(random);
  antenna.roll_rad = unit(random);
  return antenna;
}

/// Whether a kick in a box without loss stays bounded, at the grid's time step.
bool rings_on(Model model) {
  constexpr int steps = 4000;
  model.pml.cells = 0;
  model.time_step_s = model.grid.stable_time_step_s();
  const auto kick = [step_s = model.time_step_s](double time_s) { return time_s < step_s ? 1.0 : 0.0; };
  model.dipoles.push_back({{4.5e-3, 4.2e-3, -5.7e-3}, {0.6, 0.48, 0.64}, kick});
  model.probes.push_back({{-4.1e-3, 4.4e-3, -14.3e-3}});

  const VectorTrace e = run_for(model, steps * model.time_step_s).receivers[0].e_v_per_m;
  const auto strongest = [&e](int first) {
    float most = 0;
    for (const auto& [x, y, z] : std::span(e).subspan(first, steps / 4))
      most = std::max(most, std::hypot(x, y, z));
    return most;
  };
  // Modes beat, but one that is unstable by a millionth of the step would grow 4,000 times.
  return strongest(3 * steps / 4 - 1) < 2 * strongest(0);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sub_cell_stability)

// Odd trials keep the time step of vacuum, as a run does whose antenna lies otherwise than the planned one.
BOOST_AUTO_TEST_CASE(corrected_metal_in_a_lossless_box_rings_on) {
  const auto body = make_body(LayerSettings{{{"vacuum", {}}}}, std::vector{Tissue{.name = "vacuum"}}, {});
  std::mt19937 random(5);
  for (int trial = 0; trial < 4; ++trial) {
    Model model;
    for (int axis = 0; axis < 3; ++axis) {
      GridAxis& planes = model.grid.axes[axis];
      planes = GridAxis::uniform(axis == 2 ? -18e-3 : -8e-3, 1e-3, 16);
      for (double& node_m : planes.nodes_m) node_m += 0.2e-3 * std::sin(900 * node_m + trial);
      planes.outer_weights.assign(trial < 2 ? 0 : planes.nodes_m.size(), -1.0 / 24);
    }
    const ImplantedBody implanted(*body, tangle_of_metal(random), 10e-3);
    if (trial % 2 == 0) model.grid.step_share = antenna_step_share(implanted, model.grid);
    const MediaSampler sampler(implanted, model.grid, {{-1, -1, -1}, {1, 1, 1}}, {{}, {4e9}}, false);
    model.sample_plane = [&sampler](int k) { return sampler.plane(k); };
    model.faces = sampler.faces();
    BOOST_TEST(model.faces.size() > 200U);
    BOOST_TEST(rings_on(model), "trial " << trial);
  }
}

// Cells are 0.5 mm wide, and as high between -12 and -8 mm; elsewhere they are 1 mm high.
BOOST_AUTO_TEST_CASE(fine_cells_in_tissue_allow_a_longer_step) {
  Model model;
  model.grid.axes.fill(GridAxis::uniform(-6e-3, 0.5e-3, 24));
  model.grid.axes[2].nodes_m.clear();
  for (int half_mm = -36; half_mm <= 8; half_mm += half_mm >= -24 && half_mm < -16 ? 1 : 2)
    model.grid.axes[2].nodes_m.push_back(half_mm * 0.5e-3);
  const std::vector<Tissue> own{{.name = "dense", .eps_inf = 4}, {.name = "gas"}};
  const auto solid = make_body(LayerSettings{{{"dense", {}}}}, own, {});
  const auto gassy = make_body(LayerSettings{{{"dense", 9e-3}, {"gas", 2e-3}, {"dense", {}}}}, own, {});
  const auto share_in = [&](const Body& body, double insulation_eps) {
    std::vector<double> eps_inf;
    for (const Tissue& tissue : body.tissues()) eps_inf.push_back(tissue.eps_inf);
    return tissue_step_share(body, model.grid, eps_inf, insulation_eps);
  };
  BOOST_TEST(share_in(*gassy, 2) == 1, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(share_in(*solid, 1) == 1, boost::test_tools::tolerance(1e-9));
  model.grid.step_share = share_in(*solid, 2);
  BOOST_TEST(model.grid.step_share == std::sqrt((4 + 4 + 4) / (4 + 4 + 1.0)),
             boost::test_tools::tolerance(1e-9));

  // The gas stands for a bubble that the plan missed.
  for (const Body* body : {solid.get(), gassy.get()}) {
    const ImplantedBody implanted(*body, {AntennaKind::point_dipole, {}}, 10e-3);
    const MediaSampler sampler(implanted, model.grid, {{-1, -1, -1}, {1, 1, 1}}, {{}, {4e9}}, false);
    model.sample_plane = [&sampler](int k) { return sampler.plane(k); };
    BOOST_TEST(rings_on(model));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace endorange::testing
