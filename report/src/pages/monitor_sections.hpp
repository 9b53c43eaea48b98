#pragma once

#include "endorange/report/page.hpp"

namespace endorange {

// The power that each of several studies allows, for a page and for a terminal. Nothing without exposure.
void add_monitor_sections(Page& page, std::span<const StudyReport> studies);
[[nodiscard]] std::string exposure_text(std::span<const StudyReport> studies);

}  // namespace endorange
