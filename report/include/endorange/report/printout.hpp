#pragma once

#include <string>

namespace endorange {

/// What a command prints on standard output, without and with --json. Both end with a line break.
struct Printout {
  std::string text;
  std::string json;
};

}  // namespace endorange
