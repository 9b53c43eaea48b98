#pragma once

#include "endorange/nlos/commands.hpp"

namespace endorange {

/// A row for each receiver of each of a study's runs: its radio features, and whether its path is obstructed.
[[nodiscard]] Printout write_study_links(const std::filesystem::path& dir, const std::filesystem::path& table,
                                         int draws, const Observer& observer);

}  // namespace endorange
