#pragma once

// A patient is never quite their scan.

#include <memory>
#include <vector>

#include "endorange/phantoms/body.hpp"
#include "endorange/support/random.hpp"

namespace endorange {

/// A smooth random displacement of all space.
class Warp {
 public:
  /// Its length has the root mean square `rms_m`, and its correlation falls to 1/e over `length_m`. That must
  /// be four times as much or more, so that nothing folds.
  Warp(double rms_m, double length_m, RandomEngine& random);

  [[nodiscard]] bool moves_nothing() const { return waves_.empty(); }
  /// Where the tissue that is at `point_m` came from, and where that which was there has gone.
  [[nodiscard]] Vec3 origin_of(const Vec3& point_m) const;
  [[nodiscard]] Vec3 moved(const Vec3& point_m) const;

 private:
  struct Wave {
    Vec3 radians_per_m;
    double phase_rad;
    Vec3 amplitude_m;
  };
  std::vector<Wave> waves_;
};

/// `body`, warped, and with each tissue's permittivity and conductivity up or down by these shares, at
/// random. Its columns are valid within `region`, and are worked out when the first is asked for.
[[nodiscard]] std::shared_ptr<const Body> varied_body(std::shared_ptr<const Body> body, const Warp& warp,
                                                      double permittivity_error, double conductivity_error,
                                                      std::uint64_t seed, const Box& region);

}  // namespace endorange
