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

/// Whether those figures belong beside the study's under this protocol.
[[nodiscard]] inline bool shows_paper(const StudyReport& report, std::string_view protocol) {
  return report.has_papers_set_up && !changes_anatomy(protocol);
}

inline constexpr const char* absolute_error_label = "absolute error (mm)";

inline constexpr const char* gev_shape_convention =
    "A positive GEV shape means a heavy tail, as in Coles and MATLAB; SciPy's c has the other sign.";

/// A family fails its test at this p-value or below.
inline constexpr double significance_level = 0.05;

[[nodiscard]] std::string estimator_title(std::string_view name);
[[nodiscard]] std::string protocol_title(std::string_view name);
/// What the protocol does, as a sentence.
[[nodiscard]] std::string protocol_meaning(std::string_view name);

/// The strictest first.
[[nodiscard]] std::vector<std::string> protocols_of(const StudyReport& report);
[[nodiscard]] std::vector<std::string> protocols_of(std::span<const StudyReport> studies);
[[nodiscard]] std::vector<const ErrorStatistics*> statistics_under(const StudyReport& report,
                                                                   std::string_view protocol);

/// The power of ten of `value`, once that is rounded to `digits`.
[[nodiscard]] int decimal_exponent(double value, int digits);
/// With an exponent only if the value is tiny or huge.
[[nodiscard]] std::string significant_digits(double value, int digits = 3);

/// Rounded to what its margin supports.
[[nodiscard]] std::string rmse_text(const ErrorScore& score);
/// "its RMSE is ..., and 90 % of its errors are within ...".
[[nodiscard]] std::string accuracy_clause(const ErrorScore& score, std::string_view unit);
/// "1", "9", or "up to 80".
[[nodiscard]] std::string receivers_text(const ErrorStatistics& statistics);
/// `what` names the values, such as "its absolute error".
[[nodiscard]] std::string distribution_sentence(const SampleStatistics& sample, std::string_view what);

/// The result in plain words, sentence by sentence.
[[nodiscard]] std::vector<std::string> answer_sentences(const ColumnReport& report);
/// What limits the results, and which protocols a study that has estimates skipped.
[[nodiscard]] std::vector<std::string> notice_sentences(const StudyReport& report);
[[nodiscard]] std::vector<std::string> notice_sentences(std::span<const StudyReport> studies);
[[nodiscard]] std::vector<std::string> skipped_sentences(const StudyReport& report);

}  // namespace endorange
