#pragma once

#include <optional>
#include <vector>

#include "endorange/postproc/statistics/families.hpp"
#include "endorange/support/random.hpp"
#include "statistics/sample.hpp"

namespace endorange {

/// Logarithms of the probabilities below and above a value. Each keeps its digits far into its tail.
struct LogTails {
  double below = 0;
  double above = 0;

  [[nodiscard]] LogTails swapped() const { return {above, below}; }
};

/// The mathematics of one family.
struct FamilyModel {
  /// Empty if the likelihood has no maximum. The sample has two values or more, which the family can hold.
  std::optional<Parameters> (*fit)(const Sample&);
  double (*log_density)(const Parameters&, double);
  LogTails (*log_tails)(const Parameters&, double);
  double (*draw)(const Parameters&, RandomEngine&);
  /// The parameters with location and scale taken out, on which A² does not depend.
  Parameters (*standardised)(const Parameters&);
  /// The probability below each of many rising values, at once and to 1e-13. Empty if it has no quick way.
  std::vector<double> (*probabilities)(const Parameters&, const std::vector<double>&) = nullptr;
  bool positive = true;  ///< It holds values above zero only.
};

[[nodiscard]] const FamilyModel& model_of(Family family);

extern const FamilyModel gev_model;
extern const FamilyModel weibull_model;
extern const FamilyModel exponential_model;
extern const FamilyModel rayleigh_model;
extern const FamilyModel normal_model;
extern const FamilyModel lognormal_model;
extern const FamilyModel gamma_model;
extern const FamilyModel nakagami_model;
extern const FamilyModel rician_model;

/// Below a shape of -1 the GEV likelihood is unbounded, so fits stop here.
inline constexpr double lowest_gev_shape = -1 + 1e-9;

/// Empty where the observed information is no guide: for shapes of -0.5 and below.
[[nodiscard]] std::optional<Parameters> gev_standard_errors(const Parameters& gev, const Sample& sample);

[[nodiscard]] LogTails standard_normal_tails(double z);
[[nodiscard]] double draw_standard_normal(RandomEngine& engine);

/// From the smaller of the two probabilities, which is the one that has all its digits.
[[nodiscard]] LogTails tails_from_lower(double log_below);

/// Anderson-Darling's A², unmodified.
[[nodiscard]] double anderson_darling(const Distribution& distribution, const Sample& sample);
/// The same to about 1e-8, for the many resamples.
[[nodiscard]] double quick_anderson_darling(const Distribution& distribution, const Sample& sample);

}  // namespace endorange
