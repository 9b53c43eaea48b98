#pragma once

#include "endorange/report/page.hpp"

namespace endorange {

/// "Exposure" and "Fields", as far as the study has them.
void add_monitor_sections(Page& page, const MonitorReport& report);
void add_monitor_sections(Page& page, std::span<const StudyReport> studies);

/// The peaks and what they allow, for a terminal. Empty without exposure.
[[nodiscard]] std::string exposure_text(const MonitorReport& report);
[[nodiscard]] std::string exposure_text(std::span<const StudyReport> studies);

}  // namespace endorange
