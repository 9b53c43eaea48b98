#include "endorange/phantoms/tissue.hpp"

#include <boost/test/unit_test.hpp>

#include "endorange/support/errors.hpp"

using namespace endorange;

BOOST_AUTO_TEST_SUITE(tissues)

BOOST_AUTO_TEST_CASE(values_at_900_mhz_match_the_ifac_calculator) {
  struct Published {
    const char* name;
    double permittivity;
    double conductivity_s_per_m;
  };
  for (const Published& published :
       {Published{"muscle", 55.03, 0.9429}, Published{"fat", 5.462, 0.05104},
        Published{"skin_dry", 41.41, 0.8667}, Published{"blood", 61.36, 1.538}}) {
    const auto eps = relative_permittivity(find_tissue(published.name, {}, ""), 900e6);
    // They are printed to four digits.
    BOOST_TEST(eps.real() == published.permittivity, boost::test_tools::tolerance(5e-4));
    BOOST_TEST(effective_conductivity_s_per_m(eps, 900e6) == published.conductivity_s_per_m,
               boost::test_tools::tolerance(5e-4));
  }
}

BOOST_AUTO_TEST_CASE(an_alias_has_its_originals_permittivity_and_its_own_density) {
  BOOST_TEST(built_in_tissues().size() == 58U);
  const Tissue tooth = find_tissue("tooth", {}, "");
  BOOST_TEST(relative_permittivity(tooth, 4e9) ==
             relative_permittivity(find_tissue("bone_cortical", {}, ""), 4e9));
  BOOST_TEST(tooth.density_kg_per_m3.value_or(0) == 2180);
  BOOST_TEST(!find_tissue("nail", {}, "").density_kg_per_m3.has_value());
}

BOOST_AUTO_TEST_CASE(names_ignore_case_and_own_tissues_come_first) {
  BOOST_TEST(find_tissue("Skin_DRY", {}, "").name == "skin_dry");
  BOOST_TEST(relative_permittivity(find_tissue("AIR", {}, ""), 1e9) == 1.0);
  const std::vector<Tissue> own{{.name = "Fat", .eps_inf = 7}};
  BOOST_TEST(relative_permittivity(find_tissue("fat", own, ""), 1e9) == 7.0);
}

BOOST_AUTO_TEST_CASE(an_unknown_name_gets_the_nearest) {
  BOOST_CHECK_EXCEPTION(std::ignore = find_tissue("mussle", {}, "here"), InputError,
                        [](const InputError& error) {
                          return error.faults().at(0).place == "here" &&
                                 error.faults().at(0).remedy.starts_with("use \"muscle\"");
                        });
}

BOOST_AUTO_TEST_SUITE_END()
