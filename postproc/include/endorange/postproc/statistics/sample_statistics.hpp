#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/postproc/statistics/fits.hpp"
#include "endorange/postproc/statistics/scores.hpp"

namespace endorange {

struct CdfPoint {
  double value = 0;
  double probability = 0;
};

/// What a fit looks like beside its sample.
struct FittedCurves {
  std::vector<CdfPoint> cdf;      ///< Up to nearly every value.
  std::vector<double> quantiles;  ///< Where the fit expects each point of the empirical CDF.
};

/// All that is reported of one sample of errors.
struct SampleStatistics {
  ErrorScore score;
  SampleFits all;                    ///< Fitted to every value.
  std::optional<SampleFits> tested;  ///< Fitted to independent values, and tested.
  std::string untested_because;

  std::vector<CdfPoint> empirical_cdf;  ///< A few hundred of the values, the extremes included.
  std::vector<FittedCurves> curves;     ///< One for each of `all.fits`.

  [[nodiscard]] const SampleFits& tested_or_all() const { return tested ? *tested : all; }

  /// Fills `empirical_cdf` and `curves` from the values that `all` was fitted to.
  void add_curves(std::vector<double> values);
};

/// Null if the family is not among the fits.
[[nodiscard]] const Fit* fit_of(const SampleFits& fits, Family family);

/// The textbook p-value of A², for a large sample. It is far too large for fitted parameters, and serves
/// only to compare with work that used it.
[[nodiscard]] double known_parameter_p_value(double a2);

/// The rank correlation of each value with the next, if it is too high for independent values and high
/// enough to spoil a test. Sorted values say nothing of dependence, and give none.
[[nodiscard]] std::optional<double> suspect_serial_correlation(std::span<const double> values);

}  // namespace endorange
