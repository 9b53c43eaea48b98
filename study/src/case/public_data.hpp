#pragma once

#include <filesystem>
#include <string>

namespace endorange {

/// Where to read `file`, which a case names as `typed`. That is `file` itself, unless it is missing, and
/// `typed` is a relative path into data/ to one of cases/public_data.csv. Then it is the copy in the folder
/// that ENDORANGE_DATA names; without one, this throws a BadValue that says where to get the file.
[[nodiscard]] std::filesystem::path or_public_file(const std::filesystem::path& file,
                                                   const std::string& typed);

}  // namespace endorange
