#include "statistics/numerics.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/roots.hpp>

namespace endorange {

std::optional<CurvePoint> highest_peak(const std::function<double(double)>& curve,
                                       std::span<const CurvePoint> scan) {
  constexpr int bits = 21;  // The height is then right to twice as many.
  std::optional<CurvePoint> best;
  for (std::size_t i = 1; i + 1 < scan.size(); ++i) {
    if (scan[i].height <= scan[i - 1].height || scan[i].height < scan[i + 1].height) continue;
    const auto [at, depth] = boost::math::tools::brent_find_minima([&](double x) { return -curve(x); },
                                                                   scan[i - 1].at, scan[i + 1].at, bits);
    const CurvePoint peak = -depth > scan[i].height ? CurvePoint{at, -depth} : scan[i];
    if (!best || peak.height > best->height) best = peak;
  }
  return best;
}

double newton_root(const std::function<ValueAndSlope(double)>& function, double guess, double low,
                   double high) {
  constexpr int bits = 18;  // Of the last step, after which twice as many are right.
  const auto as_pair = [&](double x) {
    const ValueAndSlope point = function(x);
    return std::pair(point.value, point.slope);
  };
  boost::uintmax_t iterations = 100;
  return boost::math::tools::newton_raphson_iterate(as_pair, std::clamp(guess, low, high), low, high, bits,
                                                    iterations);
}

}  // namespace endorange
