#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "endorange/postproc/recording.hpp"

namespace endorange {

/// Throws InputError at `place` if the times are few, or do not rise evenly.
[[nodiscard]] double even_interval_s(const std::vector<double>& times_s, const std::string& place);

/// A table's channels, in the order of their numbers. Throws InputError.
[[nodiscard]] std::vector<TimedChannel> read_oscilloscope(const std::filesystem::path& file);

}  // namespace endorange
