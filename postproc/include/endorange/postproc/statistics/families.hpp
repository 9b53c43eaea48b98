#pragma once

#include <array>
#include <string_view>

namespace endorange {

enum class Family { gev, lognormal, weibull, normal, gamma, exponential, rayleigh, rician, nakagami };

inline constexpr std::array all_families{Family::gev,      Family::lognormal, Family::weibull,
                                         Family::normal,   Family::gamma,     Family::exponential,
                                         Family::rayleigh, Family::rician,    Family::nakagami};

/// In the order of FamilyInfo::parameters; those that a family lacks are 0.
using Parameters = std::array<double, 3>;

struct FamilyInfo {
  std::string_view name;   ///< For scripts.
  std::string_view title;  ///< For people.
  std::size_t parameter_count = 0;
  std::array<std::string_view, 3> parameters{};
};

/// GEV is F = exp(-(1 + shape (x - location) / scale)^(-1 / shape)): the sign of MATLAB and Coles, not
/// SciPy's. The seven families of positive values have their location at 0.
[[nodiscard]] constexpr FamilyInfo info(Family family) {
  constexpr std::array<FamilyInfo, all_families.size()> table{{
      {"gev", "GEV", 3, {"location", "scale", "shape"}},
      {"lognormal", "lognormal", 2, {"meanlog", "sdlog"}},
      {"weibull", "Weibull", 2, {"shape", "scale"}},
      {"normal", "normal", 2, {"mean", "sd"}},
      {"gamma", "gamma", 2, {"shape", "scale"}},
      {"exponential", "exponential", 1, {"mean"}},
      {"rayleigh", "Rayleigh", 1, {"sigma"}},
      {"rician", "Rician", 2, {"nu", "sigma"}},
      {"nakagami", "Nakagami", 2, {"m", "omega"}},
  }};
  return table.at(static_cast<std::size_t>(family));
}

struct Distribution {
  Family family = Family::gev;
  Parameters parameters{};
};

/// The probability of a value no larger than `x`.
[[nodiscard]] double cumulative_probability(const Distribution& distribution, double x);

}  // namespace endorange
