#pragma once

// A study's run files, with what follows from the case that each one holds.

#include <filesystem>

#include "endorange/postproc/scattering.hpp"
#include "endorange/simulation/run_archive.hpp"

namespace endorange {

/// The link's sweep if the run file has one, or else the implant's. Throws InputError if it has no port.
[[nodiscard]] ScatteringSweep stored_sweep(const std::filesystem::path& file);

}  // namespace endorange
