#include "endorange/support/version.hpp"

namespace endorange {

std::string program_version() { return ENDORANGE_VERSION; }

}  // namespace endorange
