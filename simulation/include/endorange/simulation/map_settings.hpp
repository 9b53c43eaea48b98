#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "endorange/support/geometry.hpp"

namespace endorange {

/// How the bodies that test an estimator of position differ from the one of its maps.
struct TestBodySettings {
  int count = 5;
  int positions = 100;  ///< In each body, as is the next.
  int track_fixes = 50;
  double track_step_m = 1e-3;
  double permittivity_error = 0.05;
  double conductivity_error = 0.1;
  double misplacement_m = 2e-3;
  double warp_m = 3e-3;
  double warp_length_m = 45e-3;
  std::uint64_t seed = 1;
};

/// With both a region and an organ, the implant is where they overlap.
struct MapSettings {
  std::optional<Box> region{};
  std::optional<std::string> organ{};
  std::optional<double> spacing_m{};
  TestBodySettings tests{};

  [[nodiscard]] bool is_wanted() const { return region || organ; }
};

}  // namespace endorange
