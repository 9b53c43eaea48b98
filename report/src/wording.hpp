#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "endorange/report/report.hpp"

namespace endorange {

/// The error that 90 % of the ranging paper's estimates stay within.
struct PublishedScore {
  std::string_view estimator;
  double p90_mm = 0;
};
inline constexpr std::array<PublishedScore, 2> published_scores{{{"clean", 5.634}, {"cmlp", 3.23}}};

/// A family fails its test at this p-value or below.
inline constexpr double significance_level = 0.05;

[[nodiscard]] std::string estimator_title(std::string_view name);
[[nodiscard]] std::string protocol_title(std::string_view name);
/// What the protocol does, as a sentence.
[[nodiscard]] std::string protocol_meaning(std::string_view name);

/// The strictest first.
[[nodiscard]] std::vector<std::string> protocols_of(const StudyReport& report);
[[nodiscard]] std::vector<const ErrorStatistics*> statistics_under(const StudyReport& report,
                                                                   std::string_view protocol);

/// Three significant digits, without an exponent.
[[nodiscard]] std::string three_digits(double value);

/// The result in plain words, sentence by sentence.
[[nodiscard]] std::vector<std::string> answer_sentences(const StudyReport& report);
/// What limits the results, and what was skipped.
[[nodiscard]] std::vector<std::string> notice_sentences(const StudyReport& report);

}  // namespace endorange
