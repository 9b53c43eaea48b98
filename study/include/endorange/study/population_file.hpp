#pragma once

// Many runs of the layered engine in one small file.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "endorange/study/run_plan.hpp"
#include "endorange/support/pulse.hpp"
#include "endorange/support/run.hpp"

namespace endorange {

/// Without the slice, and with every k-th sample only: as few as still hold the pulse's band down to -115 dB.
[[nodiscard]] Run compact_run(Run run, const Pulse& pulse);

/// Writes atomically. `runs` are those of `planned`, have no ports, and have equally many receivers.
void write_population_block(const std::filesystem::path& file, const PlannedFile& planned,
                            std::span<const Run> runs, const std::string& case_text);

struct PopulationBlock {
  std::string fingerprint;
  std::vector<Run> runs;
};

/// Throws InputError if the file is missing, cut short, damaged, or of a later format.
[[nodiscard]] PopulationBlock read_population_block(const std::filesystem::path& file);

}  // namespace endorange
