#include "endorange/study/version.hpp"

namespace endorange {

std::string program_version() { return ENDORANGE_VERSION; }

}  // namespace endorange
