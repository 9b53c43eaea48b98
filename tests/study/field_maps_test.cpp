#include <boost/test/unit_test.hpp>

#include "endorange/localization/map_reader.hpp"
#include "endorange/postproc/spectrum.hpp"
#include "endorange/simulation/map_files.hpp"
#include "endorange/simulation/map_plan.hpp"
#include "endorange/simulation/run_archive.hpp"
#include "endorange/study/case.hpp"
#include "scratch_dir.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(field_maps_against_direct_runs)

const std::string mapped_case = R"(
body = { kind = "layers", layers = [{ tissue = "fat", thickness_mm = 6 }, { tissue = "muscle" }] }
pulse = { center_ghz = 1.5, bandwidth_ghz = 1 }
receivers = { points_mm = [[0, 0, 6], [15, 0, 6], [0, 15, 6]], directions = [[1, 0, 0], [0, 1, 1], [1, 1, 0]] }
localization.region_mm = [[0, -4, -33], [6, 0, -28]]
implant.position_mm = [3.3, -1.7, -30.6]
)";

struct Mismatch {
  double amplitude = 0;
  double delay_s = 0;
};

/// The worst of any receiver: of the level over the band, and of the delay by which the carrier's phase is
/// off.
Mismatch maps_against_direct_run(const std::vector<std::string>& overrides) {
  const FieldSettings fields = parse_case(mapped_case, "case.toml", overrides).settings.fields;
  const ScratchDir dir;
  const MapPlan maps(fields);
  for (const MapRun& run : map_runs(fields)) {
    if (run.body > 0) continue;
    RunControl control;
    control.volumes_file = dir.path() / "volumes";
    write_run_file(dir.path() / run.name,
                   maps.at(run.name).simulate(maps.at(run.name).depths_m().front(), control), "");
  }
  const MapReader reader(read_field_maps(dir.path(), fields).maps);
  const ChannelSpectra read =
      reader.spectra({*fields.position_m, antenna_axes(pointed(fields.antenna, *fields.direction))});

  const FieldPlan direct(fields);
  const Traces traces = direct.simulate(direct.depths_m().front()).traces;
  const MapLayout& layout = reader.layout();
  const std::size_t count = layout.frequencies_hz.size();
  const SpectrumSampler sampler(traces.samples(), traces.interval_s,
                                {layout.frequencies_hz.front(), layout.step_hz(), count});
  const std::vector<Complex> source = sampler(traces.source);
  Mismatch worst;
  for (const MapChannel& channel : layout.channels) {
    std::vector<double> trace;
    for (const auto& e : traces.receivers[channel.receiver].e_v_per_m)
      trace.push_back(e[0] * channel.direction[0] + e[1] * channel.direction[1] +
                      e[2] * channel.direction[2]);
    const std::vector<Complex> taken = sampler(trace);
    Complex match;
    double power = 0;
    for (std::size_t k = 0; k < count; ++k) {
      match += read[channel.receiver * count + k] * std::conj(taken[k] / source[k]);
      power += std::norm(taken[k] / source[k]);
    }
    worst.amplitude = std::max(worst.amplitude, std::abs(std::abs(match) / power - 1));
    worst.delay_s = std::max(worst.delay_s, std::abs(std::arg(match)) / (2 * pi * layout.pulse.center_hz));
  }
  BOOST_TEST_MESSAGE(100 * worst.amplitude << " %, " << worst.delay_s / picosecond << " ps");
  return worst;
}

// Reciprocity is exact, so what remains is the two grids' difference and the maps' interpolation.
BOOST_AUTO_TEST_CASE(a_point_dipole) {
  const Mismatch worst = maps_against_direct_run(
      {"implant.antenna=point_dipole", "implant.direction=[2, 1, 1]", "solver.margin_mm=30"});
  BOOST_TEST(worst.amplitude < 0.02);
  BOOST_TEST(worst.delay_s < 2 * picosecond);
}

// Its currents are those of uniform muscle, and do not feel the fat.
BOOST_AUTO_TEST_CASE(the_disc_dipole) {
  const Mismatch worst = maps_against_direct_run(
      {"implant.gap_mm=2", "implant.insulation_mm=1", "implant.direction=[2, 1, 0]", "solver.margin_mm=30"});
  BOOST_TEST(worst.amplitude < 0.1);
  BOOST_TEST(worst.delay_s < 5 * picosecond);
}

BOOST_AUTO_TEST_SUITE_END()
