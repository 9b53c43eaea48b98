#pragma once

#include "endorange/ranging/layered_equivalent.hpp"
#include "endorange/study/study_runs.hpp"

namespace endorange {

/// The layered engine's runs have their own layers, and others the tissues that their picture shows on the
/// implant's line. `group` must outlive the result.
[[nodiscard]] LayeredEquivalents layered_equivalents(const RunGroup& group);

}  // namespace endorange
