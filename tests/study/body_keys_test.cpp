#include <boost/test/unit_test.hpp>

#include "endorange/study/case.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(body_keys)

/// The settings, after checking that the filled-in case reads back unchanged.
FieldSettings fields_of(const std::string& text) {
  const CaseFile first = parse_case(text, "/cases/a.toml");
  const CaseFile second = parse_case(first.text, "/elsewhere/case.toml");
  BOOST_TEST(second.text == first.text);
  return second.settings.fields;
}

/// Each fault must mention the words at its position, and there must be no others.
void check_faults(const std::string& text, const std::vector<std::string>& words) {
  try {
    std::ignore = parse_case(text, "a.toml");
    BOOST_ERROR("accepted: " << text);
  } catch (const InputError& error) {
    BOOST_TEST_REQUIRE(error.faults().size() == words.size(), error.what());
    for (std::size_t n = 0; n < words.size(); ++n) {
      const std::string message = InputError({error.faults()[n]}).what();
      BOOST_TEST(message.find(words[n]) != std::string::npos, message);
    }
  }
}

BOOST_AUTO_TEST_CASE(layers_may_use_own_tissues) {
  const FieldSettings fields = fields_of(R"(
      body = { kind = "layers", layers = [{ tissue = "GEL", thickness_mm = 2.5 }, { tissue = "Muscle" }] }
      tissues.gel = { relative_permittivity = 40, conductivity_s_per_m = 2.5 })");
  const auto& layers = std::get<LayerSettings>(fields.body).layers;
  BOOST_TEST(layers.at(0).tissue == "gel");
  BOOST_TEST(layers.at(0).thickness_m.value_or(0) == 2.5e-3);
  BOOST_TEST(layers.at(1).tissue == "muscle");
  BOOST_TEST(fields.own_tissues.at(0).eps_inf == 40);
  BOOST_TEST(fields.own_tissues.at(0).conductivity_s_per_m == 2.5);
}

BOOST_AUTO_TEST_CASE(torso_and_voxel_keys_reach_their_settings) {
  const auto torso =
      std::get<TorsoSettings>(fields_of("body = { kind = 'torso', fat_mm = 15, entry_left_mm = -5 }").body);
  BOOST_TEST(torso.fat_m == 15e-3);
  BOOST_TEST(torso.entry_left_m == -5e-3);
  BOOST_TEST(torso.skin_m == TorsoSettings{}.skin_m);

  const auto voxels = std::get<VoxelSettings>(
      fields_of("body = { kind = 'voxels', file = 'man.zip', row = 390, fat_tissue = 'fat_infiltrated' }")
          .body);
  BOOST_TEST(voxels.file == "/cases/man.zip");
  BOOST_TEST(voxels.row.value_or(0) == 390);
  BOOST_TEST(voxels.fat_tissue == "fat_infiltrated");
}

BOOST_AUTO_TEST_CASE(each_fault_of_a_body_is_told_once) {
  check_faults(R"([body]
      kind = "layers"
      layers = [{ tissue = "skin", thickness_mm = -2 }, { tissue = "fat" }, { tissue = "muscle" }])",
               {"skin_dry", "a.toml:3: body.layers[0].thickness_mm = -2", "body.layers[1].thickness_mm"});
  check_faults("body = { kind = 'layers' }", {"has 0 layers"});
  check_faults("body = { kind = 'layers', layers = 3 }", {"not a list"});
  check_faults("body = { kind = 'torso', fat_mm = 60, fat_tissue = 'fatt' }",
               {"\"fat\"", "front_to_back_mm"});
}

BOOST_AUTO_TEST_CASE(own_tissues_must_be_physical_and_plainly_named) {
  const std::string body = "body.kind = 'torso'\n";
  const std::string fine = " = { relative_permittivity = 4, conductivity_s_per_m = 0 }\n";
  check_faults(body + "tissues.gel = { relative_permittivity = 0.5, conductivity_s_per_m = -1 }",
               {"outrun light", "create energy"});
  check_faults(body + "tissues.gel.relative_permittivity = 4", {"conductivity_s_per_m"});
  check_faults(body + "tissues.Air" + fine, {"reserved"});
  check_faults(body + "tissues.'my gel'" + fine, {"cannot be a tissue's name"});
  check_faults(body + "tissues.gel" + fine + "tissues.GEL" + fine, {"twice"});
  check_faults(body + "tissue.gel" + fine, {"did you mean tissues"});
}

BOOST_AUTO_TEST_SUITE_END()
