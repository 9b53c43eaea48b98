#include <boost/test/unit_test.hpp>
#include <fstream>
#include <sstream>

#include "body_checks.hpp"
#include "endorange/phantoms/debye_fit.hpp"
#include "shared_data.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(shared_data)
BOOST_AUTO_TEST_SUITE(bodies)

VoxelSettings austinman(int voxel_mm) {
  return {shared_data_dir() / fmt::format("anatomy/austinman/AustinMan-v2_6-{0}x{0}x{0}_pngs.zip", voxel_mm),
          1427};
}

BOOST_AUTO_TEST_CASE(tissues_match_the_values_that_others_computed) {
  std::ifstream table(shared_data_dir() / "tissues/reference_values.csv");
  std::string line;
  std::getline(table, line);
  int rows = 0;
  for (; std::getline(table, line); ++rows) {
    std::ranges::replace(line, ',', ' ');
    std::string name;
    double frequency_hz = 0;
    double permittivity = 0;
    double conductivity_s_per_m = 0;
    std::string source;
    std::istringstream(line) >> name >> frequency_hz >> permittivity >> conductivity_s_per_m >> source;
    // These sources take marrow's ionic conductivity as 0.0005 S/m, where Gabriel prints 0.001.
    if (name == "bone_marrow" && (source == "ifac_900" || source == "dosipy")) conductivity_s_per_m += 0.0005;
    const auto eps = relative_permittivity(find_tissue(name, {}, ""), frequency_hz);
    // Parameters and values are both printed to about four digits.
    BOOST_TEST(std::abs(eps.real() / permittivity - 1) < 1e-3, line);
    BOOST_TEST(std::abs(effective_conductivity_s_per_m(eps, frequency_hz) / conductivity_s_per_m - 1) < 1e-3,
               line);
  }
  BOOST_TEST(rows == 470);
}

BOOST_AUTO_TEST_CASE(austinmans_chest_has_the_known_path_and_needs_two_poles) {
  const auto body = make_body(austinman(1), {}, usual_region);
  const std::string path = path_through(*body, 0, 0);
  // The heart's wall, from 41 to 50 mm, has a sheet of connective tissue in it.
  BOOST_TEST(
      path.starts_with("air 0 skin_dry -3 fat -9 muscle -18 tendon -19 bone_cortical -22 cartilage -33 "
                       "tendon -36 lung_inflated -38 tendon -41 heart -42 tendon -43 heart -50 blood "),
      path);
  for (const double cell_m : {0.5e-3, 1e-3}) {
    BOOST_TEST(choose_debye_basis(body->tissues(), {3.4e9, 4.8e9}, cell_m).relaxation_times_s.size() == 2U);
  }
}

BOOST_AUTO_TEST_CASE(the_whole_of_austinman_has_tissues_on_the_proper_sides) {
  const auto body = make_body(austinman(2), {}, {{-2, -2, -2}, {2, 2, 2}});
  BOOST_TEST(body->name().ends_with("slice 1427, row 185"));
  const auto passes = [&](double x_mm, double y_mm, const char* tissue) {
    return path_through(*body, x_mm, y_mm).find(tissue) != std::string::npos;
  };
  BOOST_TEST(passes(0, 0, "blood"));
  BOOST_TEST(passes(0, 380, "brain"));
  BOOST_TEST(passes(-120, -120, "liver"));
  BOOST_TEST(passes(80, -120, "spleen"));
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE_END()
