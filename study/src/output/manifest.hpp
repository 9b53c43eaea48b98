#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "endorange/study/output_folder.hpp"

namespace endorange {

inline constexpr const char* manifest_name = "study.json";

/// What the program last did to an output folder. Unlike case.toml, it is not there to be edited.
struct Manifest {
  std::string version;
  std::string case_text;
  std::vector<PlannedRun> runs;
};

/// Nothing if the folder has no manifest that this version can read.
[[nodiscard]] std::optional<Manifest> read_manifest(const std::filesystem::path& dir);

void write_manifest(const std::filesystem::path& dir, const Manifest& manifest);

}  // namespace endorange
