#pragma once

// Other people's measurements. Each of these throws InputError, with the file and line as the place.

#include <filesystem>
#include <span>
#include <vector>

#include "endorange/postproc/recording.hpp"

namespace endorange {

/// By the file's extension: Touchstone, or a table.
[[nodiscard]] bool is_laboratory_file(const std::filesystem::path& file);

/// Reads only the times, the source, the receivers' positions, E and, if asked, H.
[[nodiscard]] Run read_recorded_run(const std::filesystem::path& file, bool with_h);

/// From port 1 to each of the others.
[[nodiscard]] std::vector<SweptChannel> read_touchstone(const std::filesystem::path& file);

/// The channels of all files, in turn.
[[nodiscard]] LabMeasurement read_lab_measurement(std::span<const std::filesystem::path> files);

/// `receivers` is how many the model has.
[[nodiscard]] std::vector<LabReference> read_calibration(const std::filesystem::path& file,
                                                         std::size_t receivers, bool with_h);

}  // namespace endorange
