#pragma once

#include <string>
#include <vector>

#include "endorange/support/exposure.hpp"

namespace endorange {

struct RunExposure {
  std::string run;
  Exposure exposure;
};

/// What a study's [exposure] and [fields] gave. It is empty if the case has neither.
struct MonitorReport {
  std::vector<RunExposure> exposures;
  PulseTrain train;
  /// The run that allows the least power or, without exposures, the middle one.
  std::string shown_run;
  std::size_t shown_exposure = 0;
  std::vector<FieldMap> maps;  ///< Of that run.
};

}  // namespace endorange
