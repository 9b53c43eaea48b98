#pragma once

// Other people's measurements. Each of these throws InputError, with the file and line as the place.

#include <filesystem>
#include <optional>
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

/// The attribute depth_m of a run file, if it has one.
[[nodiscard]] std::optional<double> recorded_depth_m(const std::filesystem::path& file);

/// Of a Touchstone file or an instrument's table.
[[nodiscard]] std::vector<LabChannel> read_lab_channels(const std::filesystem::path& file);

struct ListedFile {
  std::filesystem::path file;
  std::optional<double> depth_m{};
  std::filesystem::path run{};  ///< A simulation of it.
};

/// A table with the columns file, depth_mm and run. Paths start from its folder.
[[nodiscard]] std::vector<ListedFile> read_file_list(const std::filesystem::path& table_file,
                                                     bool needs_depths);

/// Takes files of one depth off the front of `files`, until they hold `channels`.
[[nodiscard]] LabMeasurement take_measurement(std::span<const ListedFile>& files, std::size_t channels);

/// Without `channels`, each is one file if the first has several, or else as many as the depth with the
/// fewest.
[[nodiscard]] std::vector<LabReference> read_references(std::span<const ListedFile> files,
                                                        std::optional<std::size_t> channels, bool with_h);

}  // namespace endorange
