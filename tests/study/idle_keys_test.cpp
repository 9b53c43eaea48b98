#include <boost/test/unit_test.hpp>

#include "endorange/study/case.hpp"
#include "endorange/support/files.hpp"
#include "scratch_dir.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(idle_keys_of_a_case)

using Texts = std::vector<std::string>;

const std::string chest = R"(body.kind = "layers"
body.layers = [{ tissue = "skin_dry", thickness_mm = 2 }, { tissue = "fat", thickness_mm = 8 }, { tissue = "muscle" }]
)";
const std::string gel = "{ relative_permittivity = 40, conductivity_s_per_m = 2 }";
const std::string wire = R"([{ shape = "wire", points_mm = [[0.5, 0, 0], [8, 0, 0]], mirrored = true }])";

/// The keys that are refused, all of which must be so for having no effect.
std::string idle_in(const std::string& text, const Texts& overrides = {},
                    const std::filesystem::path& file = "case.toml") {
  std::string keys;
  try {
    static_cast<void>(parse_case(text, file, overrides));
  } catch (const InputError& error) {
    for (const Fault& fault : error.faults()) {
      BOOST_TEST(fault.problem.starts_with("this would have no effect"),
                 fault.place << ": " << fault.problem);
      const std::string place = fault.place.substr(0, fault.place.find(" = "));
      keys += (keys.empty() ? "" : " ") + place.substr(place.rfind(' ') + 1);
    }
  }
  return keys;
}

BOOST_AUTO_TEST_CASE(a_tissue_must_be_in_the_body) {
  BOOST_TEST(idle_in(chest + "tissues.musle = " + gel) == "tissues.musle");
  BOOST_TEST(idle_in(chest, {"tissues.skin=" + gel, "tissues.Muscle=" + gel}) == "tissues.skin");
  BOOST_TEST(idle_in(chest, {"tissues.liver.permittivity_scale=[0.9, 1, 1.1]"}) == "tissues.liver");
  BOOST_TEST(idle_in(chest, {"tissues.liver.permittivity_scale=1", "body.permittivity_scale=1.1"}) == "");
  const Texts scaled{"tissues.fat.conductivity_scale=2", "tissues.blood.conductivity_scale=2"};
  BOOST_TEST(idle_in(R"(body = { kind = "torso" })", scaled) == "");
  BOOST_TEST(idle_in(R"(body = { kind = "torso", fat_tissue = "breast_fat" })", scaled) == "tissues.fat");
}

BOOST_AUTO_TEST_CASE(a_file_is_opened_to_find_its_tissues) {
  const ScratchDir dir;
  write_file(dir.path() / "block.raw", std::string(32, '\1') + std::string(32, '\2'));
  const std::string block = R"([body]
kind = "voxels"
file = "block.raw"
shape = [4, 4, 4]
spacing_mm = 2
mapping = { 1 = "muscle", 2 = "skin_wet", 3 = "liver" }
)";
  const auto idle = [&](const Texts& keys) { return idle_in(block, keys, dir.path() / "case.toml"); };
  BOOST_TEST(idle({"tissues.muscle=" + gel, "tissues.skin_wet=" + gel}) == "");
  BOOST_TEST(idle({"tissues.liver=" + gel, "tissues.skin_dry=" + gel}) == "tissues.liver tissues.skin_dry");
  BOOST_TEST(idle({"body.fat_tissue=breast_fat", "body.fat_below_hu=-50"}) ==
             "body.fat_below_hu body.fat_tissue");
  // The file's skin then becomes fat.
  BOOST_TEST(idle({"body.skin_mm=1", "body.fat_tissue=breast_fat", "tissues.skin_dry=" + gel,
                   "tissues.skin_wet=" + gel}) == "tissues.skin_wet");
  BOOST_TEST(idle({R"(body.mapping={ sweep = [{ 1 = "muscle", 2 = "fat" }, { 1 = "liver", 2 = "fat" }] })",
                   "tissues.liver=" + gel, "tissues.blood=" + gel}) == "tissues.blood");
}

BOOST_AUTO_TEST_CASE(a_filled_in_case_stays_editable) {
  const std::string filled = parse_case(chest, "case.toml").text;
  BOOST_TEST(idle_in(filled,
                     {"implant.antenna=point_dipole", "solver.engine=layered", "noise.enabled=false"}) == "");
  BOOST_TEST(idle_in(filled, {"implant.parts=" + wire}) == "implant.parts");
  BOOST_TEST(idle_in(filled, {"implant.parts=" + wire, "implant.antenna=custom"}) == "");
  BOOST_TEST(idle_in(filled, {"receiving_antenna.height_mm=20"}) == "receiving_antenna.height_mm");
  BOOST_TEST(idle_in(filled, {"exposure.repetition_mhz=20"}) == "exposure.repetition_mhz");
}

BOOST_AUTO_TEST_CASE(a_sweep_may_hold_the_keys_of_each_point) {
  const Texts both{"implant.parts=" + wire, "implant.disc_width_mm=5"};
  const auto with_antennas = [](const char* kinds) { return chest + "implant.antenna = " + kinds; };
  BOOST_TEST(idle_in(with_antennas(R"(["point_dipole", "custom"])"), both) == "implant.disc_width_mm");
  const std::string all = with_antennas(R"(["point_dipole", "custom", "elliptic_disc"])");
  BOOST_TEST(idle_in(all, both) == "");
  // Each run's file holds its point as a case of its own.
  const CaseFile swept = parse_case(all, "case.toml", both);
  for (std::size_t point = 0; point < 3; ++point)
    BOOST_TEST(idle_in(swept.settings.sweep->case_text(point)) == "");
  BOOST_TEST(idle_in(chest, {"body.layers[2].tissue=[muscle, liver]", "tissues.liver=" + gel}) == "");
  BOOST_TEST(idle_in(chest, {"body.layers[2].tissue=[muscle, liver]", "population.seed=2",
                             "ranging.test_fraction=0.2"}) == "ranging.test_fraction population.seed");
}

BOOST_AUTO_TEST_CASE(an_override_may_switch_off_what_the_file_sets_up) {
  const std::string gridded = chest + "solver.cell_mm = 1\ntissues.fat.permittivity_scale = 1.1\n";
  const Texts exact{"solver.engine=layered", "implant.antenna=point_dipole", "body.layers[1].tissue=blood"};
  BOOST_TEST(idle_in(parse_case(gridded, "case.toml", exact).text) == "");
  BOOST_TEST(idle_in(gridded, {"solver.engine=layered", "solver.cell_mm=2"}) == "solver.cell_mm");
  BOOST_TEST(idle_in(gridded + R"(solver.engine = "layered")", {"implant.tilt_deg=5"}) == "solver.cell_mm");
  BOOST_TEST(idle_in(chest + "solver.fineness = [1, 2]", exact) == "solver.fineness");
}

BOOST_AUTO_TEST_SUITE_END()
