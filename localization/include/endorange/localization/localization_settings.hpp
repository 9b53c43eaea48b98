#pragma once

#include <cstdint>

#include "endorange/ranging/ranging_settings.hpp"

namespace endorange {

/// The part of a case that turns maps into positions.
struct LocalizationSettings {
  bool has_common_clock = true;
  int calibration_bodies = 2;  ///< That `train` simulates.
  // These follow from other keys.
  NoiseSettings noise{};
  std::uint64_t seed = 1;
  bool curves = true;
  double permittivity_error = 0.05;
  double track_step_m = 1e-3;
};

}  // namespace endorange
