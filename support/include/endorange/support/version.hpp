#pragma once

#include <string>

namespace endorange {

/// Such as "0.1.0".
[[nodiscard]] std::string program_version();

}  // namespace endorange
