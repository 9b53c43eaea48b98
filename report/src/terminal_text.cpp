#include <fmt/format.h>

#include "endorange/report/report.hpp"
#include "tables.hpp"
#include "wording.hpp"

namespace endorange {

std::string report_text(const StudyReport& report) {
  std::string text = fmt::format("{}\n", fmt::join(answer_sentences(report), "\n"));
  for (const std::string& notice : notice_sentences(report)) text += fmt::format("Note: {}\n", notice);
  if (!report.statistics.empty()) text += "\n" + table_text(scores_table(report));
  return text;
}

std::string fits_text(const SampleFits& fits) {
  return fmt::format("The {} distribution describes these {} values best, by AIC.\n\n{}",
                     info(fits.fits.at(0).distribution.family).title, fits.n,
                     table_text(sample_fits_table(fits)));
}

}  // namespace endorange
