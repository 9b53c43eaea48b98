#pragma once

#include <cstdlib>
#include <filesystem>

namespace endorange {

/// The folder of reference data. Tests that read it are in the suite `shared_data`, in files named
/// *shared_data_test.cpp.
inline std::filesystem::path shared_data_dir() {
  const char* chosen = std::getenv("ENDORANGE_DATA");
  const auto folder = std::filesystem::path(ENDORANGE_SOURCE_DIR) / (chosen != nullptr ? chosen : "data");
  return is_directory(folder / "data") ? folder / "data" : folder;
}

}  // namespace endorange
