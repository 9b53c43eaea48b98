#include "endorange/report/report_checks.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {

OutputFiles report_folder(const std::filesystem::path& dir, const std::vector<std::filesystem::path>& inputs,
                          const Observer& observer) {
  OutputFiles files(dir, observer, inputs);
  if (files.has_written("study.json")) {
    throw InputError("-o " + dir.string(), "this is a study's folder, and its own report would be lost",
                     "give another folder");
  }
  files.check(output_kind::report, {"report.html", "summary.json", "figures/", "tables/"});
  check_gnuplot();
  return files;
}

}  // namespace endorange
