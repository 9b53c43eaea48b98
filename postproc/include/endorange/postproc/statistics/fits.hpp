#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/postproc/statistics/families.hpp"

namespace endorange {

inline constexpr std::size_t min_values_to_fit = 5;
inline constexpr int max_resamples = 1'000'000;

struct FitSettings {
  int resamples = 999;  ///< Of the bootstrap test; 0 leaves the test out.
  std::uint64_t seed = 1;
  std::vector<Family> families{all_families.begin(), all_families.end()};
};

/// A maximum-likelihood fit and how well it holds.
struct Fit {
  Distribution distribution;
  double log_likelihood = 0;
  double aic = 0;
  double a2 = 0;                    ///< Anderson-Darling, unmodified.
  std::optional<double> p_value{};  ///< Of a2, by refitting simulated samples. For independent values only.
  std::optional<Parameters> standard_errors{};  ///< GEV only, from the observed information.
  std::string note{};                           ///< What a reader must know about this fit, if anything.
};

struct NotApplicable {
  Family family = Family::gev;
  std::string reason;
};

struct SampleFits {
  std::size_t n = 0;
  int resamples = 0;
  double rounding_step = 0;  ///< Of the even grid that the values lie on, and the resamples with them; or 0.
  bool uneven_rounding = false;  ///< They lie on a grid whose steps differ, as with significant digits.
  std::vector<Fit> fits;         ///< Best first, by AIC.
  std::vector<NotApplicable> not_applicable;
};

/// Whether it is a GEV whose fit stopped at a shape of -1, below which the likelihood is unbounded.
[[nodiscard]] bool has_shape_at_bound(const Distribution& distribution);

/// Why no family can be fitted to these finite values (too few, or all the same), if that is so.
[[nodiscard]] std::optional<std::string> obstacle_to_fitting(std::span<const double> values);

/// Fits and tests each family, on OpenMP's threads. The result depends on neither their number nor the
/// order of the values, which must be finite.
[[nodiscard]] SampleFits fit_distributions(std::span<const double> values, const FitSettings& settings);

}  // namespace endorange
