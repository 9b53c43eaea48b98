#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

#include "endorange/support/errors.hpp"

namespace endorange {

/// Throws InputError at `place` unless `folder` can be written to, or could be made.
inline void check_writable_folder(const std::filesystem::path& folder, const std::string& place) {
  std::error_code ignored;
  std::filesystem::path existing = std::filesystem::absolute(folder);
  while (!exists(existing, ignored)) existing = existing.parent_path();
  if (is_directory(existing) && ::access(existing.c_str(), W_OK) == 0) return;
  throw InputError(place, existing.string() + " is not a folder that you can write to", "give another path");
}

}  // namespace endorange
