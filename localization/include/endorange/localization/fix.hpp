#pragma once

#include <array>
#include <span>
#include <vector>

#include "endorange/ranging/range_error.hpp"
#include "endorange/support/geometry.hpp"

namespace endorange {

/// Where an estimator puts the implant, in the body's frame. With a flag it has no answer.
struct Fix {
  Vec3 position_m{};
  double radius_m = 0;  ///< Of the ball that holds the truth nine times in ten.
  Vec3 direction{};     ///< Of the antenna's axis, up to its sign.
  RangeFlag flag = RangeFlag::none;
  std::array<Vec3, 3> covariance_m2{};
  double depth_m = 0;         ///< From the nearest skin of the maps' body.
  double depth_margin_m = 0;  ///< Half of its 90 % interval.
};

/// Lets each fix of a sequence profit from those before and after it, and discounts outliers. The implant
/// moves about `step_m` from one to the next. Radii stay, since neighbouring fixes share much of their error.
[[nodiscard]] std::vector<Fix> smooth_track(std::span<const Fix> fixes, double step_m);

}  // namespace endorange
