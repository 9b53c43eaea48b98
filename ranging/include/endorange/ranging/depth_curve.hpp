#pragma once

#include <span>
#include <vector>

#include "endorange/ranging/estimates.hpp"
#include "endorange/ranging/ranging_settings.hpp"

namespace endorange {

/// a sin(b r + c), with the depth r in metres.
struct SineTerm {
  double amplitude = 0;
  double rate_rad_per_m = 0;
  double phase_rad = 0;
};

/// The mean permittivity ε(r) between the skin and an implant r deep, such that the tissue path r √ε(r)
/// rises with r. The tissue path is how far light would go in the time that the pulse spends in the body.
struct DepthCurve {
  double shallowest_m = 0;  ///< Of the calibration.
  double deepest_m = 0;
  std::vector<SineTerm> sines;  ///< Of ε(r). Without any, the tissue path is the line below.
  double line_offset_m = 0;
  double line_slope = 0;

  [[nodiscard]] double tissue_path_m(double depth_m) const;

  /// The inverse. Beyond the calibration it goes on at the mean slope, for at most half the calibrated
  /// span and never above the skin.
  [[nodiscard]] double depth_m(double path_m) const;
};

/// Needs two points or more, in order of depth, with positive permittivities.
[[nodiscard]] DepthCurve fit_depth_curve(std::span<const PermittivityPoint> points,
                                         const CleanSettings& settings);

}  // namespace endorange
