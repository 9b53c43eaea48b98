#pragma once

#include "endorange/simulation/field_plan.hpp"
#include "mesh/resolution.hpp"

namespace endorange {

/// By rules whose powers come from theory and whose factors from exact and refined solutions.
[[nodiscard]] FieldError expected_error(const Scene& scene, const Extent& extent, const Resolution& cells);

}  // namespace endorange
