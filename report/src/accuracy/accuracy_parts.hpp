#pragma once

// The part of a report about the errors of ranging.

#include <span>
#include <string>
#include <vector>

#include "endorange/report/page.hpp"

namespace endorange {

/// The result in plain words, sentence by sentence. Some range was estimated.
[[nodiscard]] std::vector<std::string> ranging_sentences(const StudyReport& report);
/// Empty if no range was estimated in any.
[[nodiscard]] std::vector<std::string> ranging_sentences(std::span<const StudyReport> studies);

void add_ranging(Page& page, std::span<const StudyReport> studies);

}  // namespace endorange
