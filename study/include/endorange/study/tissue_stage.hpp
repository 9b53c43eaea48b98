#pragma once

#include <string>
#include <vector>

#include "endorange/phantoms/debye_fit.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

/// `endorange tissue NAME`.
struct TissueRequest {
  std::string name;
  Band band = Pulse{}.band();
  int points = 8;
};

struct TissuePoint {
  double frequency_hz = 0;
  double permittivity = 0;          ///< Real part, relative.
  double conductivity_s_per_m = 0;  ///< All of the loss, as a conductivity.
  double fit_permittivity = 0;
  double fit_conductivity_s_per_m = 0;
};

struct TissueOutcome {
  Tissue tissue;
  std::vector<TissuePoint> points;
  std::vector<double> relaxation_times_s;
  DebyeFit fit;  ///< Of this tissue alone, without the correction for a grid.
};

/// Throws InputError, with the command's options as places.
[[nodiscard]] TissueOutcome run_tissue_stage(const TissueRequest& request);

}  // namespace endorange
