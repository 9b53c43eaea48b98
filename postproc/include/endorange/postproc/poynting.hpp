#pragma once

#include <vector>

#include "endorange/support/traces.hpp"

namespace endorange {

/// |E × H| in W/m² at each instant.
[[nodiscard]] std::vector<float> poynting_magnitude(const VectorTrace& e_v_per_m,
                                                    const VectorTrace& h_a_per_m);

}  // namespace endorange
