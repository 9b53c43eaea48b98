#pragma once

#include <string>
#include <vector>

#include "endorange/study/parameter_sweep.hpp"

namespace endorange {

/// Throws InputError at each key of the body that the sweep varies without changing a field, as a tissue
/// beyond the simulated box does. Copies of one body would be scored as if they were held out from each
/// other. `fingerprints` has that of a run at each point. With some empty, nothing is refused.
void refuse_same_bodies(const ParameterSweep& sweep, const std::vector<std::string>& fingerprints);

}  // namespace endorange
