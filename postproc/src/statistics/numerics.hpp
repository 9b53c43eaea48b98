#pragma once

#include <boost/math/policies/policy.hpp>
#include <functional>
#include <optional>
#include <span>

namespace endorange {

/// Boost.Math in plain doubles, which is several times faster. A failure gives NaN, which callers check for.
using FastMath = boost::math::policies::policy<
    boost::math::policies::promote_double<false>,
    boost::math::policies::domain_error<boost::math::policies::ignore_error>,
    boost::math::policies::overflow_error<boost::math::policies::ignore_error>,
    boost::math::policies::evaluation_error<boost::math::policies::ignore_error>>;

/// A probability below this has lost digits or vanished, and its logarithm has to be approximated.
inline constexpr double smallest_exact_probability = 1e-280;

struct CurvePoint {
  double at = 0;
  double height = 0;
};

/// The highest of the peaks that lie between the ends of `scan`, which holds points of `curve` from left to
/// right. Likelihoods can have several, and can grow without limit at an end.
[[nodiscard]] std::optional<CurvePoint> highest_peak(const std::function<double(double)>& curve,
                                                     std::span<const CurvePoint> scan);

struct ValueAndSlope {
  double value = 0;
  double slope = 0;
};

/// The root of a monotone function, by Newton's method from `guess`, to about ten digits.
[[nodiscard]] double newton_root(const std::function<ValueAndSlope(double)>& function, double guess,
                                 double low, double high);

}  // namespace endorange
