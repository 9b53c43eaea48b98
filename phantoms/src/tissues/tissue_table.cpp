// Cole-Cole parameters: C. Gabriel, "Compilation of the Dielectric Properties of Body Tissues at RF and
// Microwave Frequencies" (1996), Appendix C, for the model of Gabriel, Lau and Gabriel, Phys. Med. Biol. 41,
// 2271 (1996). Densities, and dry skin's ionic conductivity: the IT'IS Foundation's tissue database.

#include <algorithm>
#include <array>

#include "endorange/phantoms/tissue.hpp"

namespace endorange {
namespace {

struct TabulatedTerm {
  double delta_eps;
  double tau;  ///< In ps, ns, µs and ms for the four terms in turn.
  double alpha;
};
constexpr std::array tabulated_tau_units_s{1e-12, 1e-9, 1e-6, 1e-3};

struct MeasuredTissue {
  std::string_view name;
  double eps_inf;
  double conductivity_s_per_m;
  double density_kg_per_m3;
  std::array<TabulatedTerm, 4> terms;
};

constexpr auto measured_tissues = std::to_array<MeasuredTissue>({
    {"aorta", 4, 0.25, 1102, {{{40, 8.842, 0.1}, {50, 3.183, 0.1}, {1e5, 159.155, 0.2}, {1e7, 1.592, 0}}}},
    {"bile", 4, 1.4, 928, {{{66, 7.579, 0.05}, {50, 1.592, 0}, {0, 159.155, 0.2}, {0, 15.915, 0.2}}}},
    {"bladder",
     2.5,
     0.2,
     1086,
     {{{16, 8.842, 0.1}, {400, 159.155, 0.1}, {1e5, 159.155, 0.2}, {1e7, 15.915, 0}}}},
    {"blood", 4, 0.7, 1050, {{{56, 8.377, 0.1}, {5200, 132.629, 0.1}, {0, 159.155, 0.2}, {0, 15.915, 0}}}},
    {"bone_cancellous",
     2.5,
     0.07,
     1178,
     {{{18, 13.263, 0.22}, {300, 79.577, 0.25}, {20000, 159.155, 0.2}, {2e7, 15.915, 0}}}},
    {"bone_cortical",
     2.5,
     0.02,
     1908,
     {{{10, 13.263, 0.2}, {180, 79.577, 0.2}, {5000, 159.155, 0.2}, {1e5, 15.915, 0}}}},
    {"bone_marrow",
     2.5,
     0.001,
     980,
     {{{3, 7.958, 0.2}, {25, 15.915, 0.1}, {5000, 1591.549, 0.1}, {2e6, 15.915, 0.1}}}},
    {"bone_marrow_red",
     2.5,
     0.1,
     1028,
     {{{9, 14.469, 0.2}, {80, 15.915, 0.1}, {10000, 1591.549, 0.1}, {2e6, 15.915, 0.1}}}},
    {"brain_grey_matter",
     4,
     0.02,
     1044,
     {{{45, 7.958, 0.1}, {400, 15.915, 0.15}, {2e5, 106.103, 0.22}, {4.5e7, 5.305, 0}}}},
    {"brain_white_matter",
     4,
     0.02,
     1041,
     {{{32, 7.958, 0.1}, {100, 7.958, 0.1}, {40000, 53.052, 0.3}, {3.5e7, 7.958, 0.02}}}},
    {"breast_fat",
     2.5,
     0.01,
     911,
     {{{3, 17.68, 0.1}, {15, 63.66, 0.1}, {50000, 454.7, 0.1}, {2e7, 13.26, 0}}}},
    {"cartilage",
     4,
     0.15,
     1100,
     {{{38, 13.263, 0.15}, {2500, 144.686, 0.15}, {1e5, 318.31, 0.1}, {4e7, 15.915, 0}}}},
    {"cerebellum",
     4,
     0.04,
     1045,
     {{{40, 7.958, 0.1}, {700, 15.915, 0.15}, {2e5, 106.103, 0.22}, {4.5e7, 5.305, 0}}}},
    {"cerebrospinal_fluid",
     4,
     2,
     1007,
     {{{65, 7.958, 0.1}, {40, 1.592, 0}, {0, 159.155, 0}, {0, 15.915, 0}}}},
    {"cervix",
     4,
     0.3,
     1104,
     {{{45, 7.958, 0.1}, {200, 15.915, 0.1}, {1.5e5, 106.103, 0.18}, {4e7, 1.592, 0}}}},
    {"colon",
     4,
     0.01,
     1088,
     {{{50, 7.958, 0.1}, {3000, 159.155, 0.2}, {1e5, 159.155, 0.2}, {4e7, 1.592, 0}}}},
    {"cornea",
     4,
     0.4,
     1062,
     {{{48, 7.958, 0.1}, {4000, 159.155, 0.05}, {1e5, 15.915, 0.2}, {4e7, 15.915, 0}}}},
    {"dura", 4, 0.5, 1174, {{{40, 7.958, 0.15}, {200, 7.958, 0.1}, {10000, 159.155, 0.2}, {1e6, 15.915, 0}}}},
    {"eye_sclera",
     4,
     0.5,
     1032,
     {{{50, 7.958, 0.1}, {4000, 159.155, 0.1}, {1e5, 159.155, 0.2}, {5e6, 15.915, 0}}}},
    {"fat",
     2.5,
     0.01,
     911,
     {{{3, 7.958, 0.2}, {15, 15.915, 0.1}, {33000, 159.155, 0.05}, {1e7, 7.958, 0.01}}}},
    {"fat_infiltrated",
     2.5,
     0.035,
     911,
     {{{9, 7.958, 0.2}, {35, 15.915, 0.1}, {33000, 159.155, 0.05}, {1e7, 15.915, 0.01}}}},
    {"gallbladder",
     4,
     0.9,
     1070,
     {{{55, 7.579, 0.05}, {40, 1.592, 0}, {1000, 159.155, 0.2}, {10000, 15.915, 0}}}},
    {"heart",
     4,
     0.05,
     1081,
     {{{50, 7.958, 0.1}, {1200, 159.155, 0.05}, {4.5e5, 72.343, 0.22}, {2.5e7, 4.547, 0}}}},
    {"kidney",
     4,
     0.05,
     1066,
     {{{47, 7.958, 0.1}, {3500, 198.944, 0.22}, {2.5e5, 79.577, 0.22}, {3e7, 4.547, 0}}}},
    {"lens_cortex",
     4,
     0.3,
     1076,
     {{{42, 7.958, 0.1}, {1500, 79.577, 0.1}, {2e5, 159.155, 0.1}, {4e7, 15.915, 0}}}},
    {"lens_nucleus",
     3,
     0.2,
     1076,
     {{{32, 8.842, 0.1}, {100, 10.61, 0.2}, {1000, 15.915, 0.2}, {5000, 15.915, 0}}}},
    {"liver",
     4,
     0.02,
     1079,
     {{{39, 8.842, 0.1}, {6000, 530.516, 0.2}, {50000, 22.736, 0.2}, {3e7, 15.915, 0.05}}}},
    {"lung_deflated",
     4,
     0.2,
     1050,
     {{{45, 7.958, 0.1}, {1000, 159.155, 0.1}, {5e5, 159.155, 0.2}, {1e7, 15.915, 0}}}},
    {"lung_inflated",
     2.5,
     0.03,
     394,
     {{{18, 7.958, 0.1}, {500, 63.662, 0.1}, {2.5e5, 159.155, 0.2}, {4e7, 7.958, 0}}}},
    {"muscle",
     4,
     0.2,
     1090,
     {{{50, 7.234, 0.1}, {7000, 353.678, 0.1}, {1.2e6, 318.31, 0.1}, {2.5e7, 2.274, 0}}}},
    {"nerve",
     4,
     0.006,
     1075,
     {{{26, 7.958, 0.1}, {500, 106.103, 0.15}, {70000, 15.915, 0.2}, {4e7, 15.915, 0}}}},
    {"ovary",
     4,
     0.3,
     1048,
     {{{40, 8.842, 0.15}, {400, 15.915, 0.25}, {1e5, 159.155, 0.27}, {4e7, 15.915, 0}}}},
    {"skin_dry",
     4,
     0.0002,
     1109,
     {{{32, 7.234, 0}, {1100, 32.481, 0.2}, {0, 159.155, 0.2}, {0, 15.915, 0.2}}}},
    {"skin_wet",
     4,
     0,
     1109,
     {{{39, 7.958, 0.1}, {280, 79.577, 0}, {30000, 1.592, 0.16}, {30000, 1.592, 0.2}}}},
    {"small_intestine",
     4,
     0.5,
     1030,
     {{{50, 7.958, 0.1}, {10000, 159.155, 0.1}, {5e5, 159.155, 0.2}, {4e7, 15.915, 0}}}},
    {"spleen",
     4,
     0.03,
     1089,
     {{{48, 7.958, 0.1}, {2500, 63.662, 0.15}, {2e5, 265.258, 0.25}, {5e7, 6.366, 0}}}},
    {"stomach",
     4,
     0.5,
     1088,
     {{{60, 7.958, 0.1}, {2000, 79.577, 0.1}, {1e5, 159.155, 0.2}, {4e7, 15.915, 0}}}},
    {"tendon",
     4,
     0.25,
     1142,
     {{{42, 12.243, 0.1}, {60, 6.366, 0.1}, {60000, 318.31, 0.22}, {2e7, 1.326, 0}}}},
    {"testis",
     4,
     0.4,
     1082,
     {{{55, 7.958, 0.1}, {5000, 159.155, 0.1}, {1e5, 159.155, 0.2}, {4e7, 15.915, 0}}}},
    {"thyroid",
     4,
     0.5,
     1050,
     {{{55, 7.958, 0.1}, {2500, 159.155, 0.1}, {1e5, 159.155, 0.2}, {4e7, 15.915, 0}}}},
    {"tongue",
     4,
     0.25,
     1090,
     {{{50, 7.958, 0.1}, {4000, 159.155, 0.1}, {1e5, 159.155, 0.2}, {4e7, 15.915, 0}}}},
    {"trachea",
     2.5,
     0.3,
     1080,
     {{{38, 7.958, 0.1}, {400, 63.662, 0.1}, {50000, 15.915, 0.2}, {1e6, 15.915, 0}}}},
    {"uterus",
     4,
     0.2,
     1104,
     {{{55, 7.958, 0.1}, {800, 31.831, 0.1}, {3e5, 159.155, 0.2}, {3.5e7, 1.061, 0}}}},
    {"vitreous_humor", 4, 1.5, 1004, {{{65, 7.234, 0}, {30, 159.155, 0.1}, {0, 159.155, 0}, {0, 15.915, 0}}}},
});

/// A tissue with no measurement of its own, and the one that the IFAC-CNR calculator uses for it.
struct TissueAlias {
  std::string_view name;
  std::string_view same_as;
  std::optional<double> density_kg_per_m3;
};

constexpr auto tissue_aliases = std::to_array<TissueAlias>({
    {"blood_vessel", "aorta", 1102},
    {"body_fluid", "vitreous_humor", 1011},
    {"duodenum", "stomach", 1030},
    {"gland", "thyroid", 1050},
    {"lymph", "thyroid", 1019},
    {"mucous_membrane", "skin_wet", 1102},
    {"nail", "bone_cortical", std::nullopt},
    {"oesophagus", "stomach", 1040},
    {"pancreas", "thyroid", 1086},
    {"prostate", "testis", 1045},
    {"retina", "eye_sclera", 1036},
    {"spinal_cord", "nerve", 1075},
    {"thymus", "thyroid", 1023},
    {"tooth", "bone_cortical", 2180},
});

Tissue tissue_from_row(const MeasuredTissue& row) {
  Tissue tissue{.name = std::string(row.name),
                .eps_inf = row.eps_inf,
                .conductivity_s_per_m = row.conductivity_s_per_m,
                .density_kg_per_m3 = row.density_kg_per_m3};
  for (std::size_t n = 0; n < row.terms.size(); ++n) {
    const TabulatedTerm& term = row.terms[n];
    if (term.delta_eps > 0) {
      tissue.terms.push_back({term.delta_eps, term.tau * tabulated_tau_units_s[n], term.alpha});
    }
  }
  return tissue;
}

std::vector<Tissue> tabulated_tissues() {
  std::vector<Tissue> tissues;
  for (const MeasuredTissue& row : measured_tissues) {
    tissues.push_back(tissue_from_row(row));
    for (const TissueAlias& alias : tissue_aliases) {
      if (alias.same_as != row.name) continue;
      tissues.push_back(tissue_from_row(row));
      tissues.back().name = alias.name;
      tissues.back().density_kg_per_m3 = alias.density_kg_per_m3;
    }
  }
  std::ranges::sort(tissues, {}, &Tissue::name);
  return tissues;
}

}  // namespace

std::span<const Tissue> built_in_tissues() {
  static const std::vector<Tissue> tissues = tabulated_tissues();
  return tissues;
}

}  // namespace endorange
