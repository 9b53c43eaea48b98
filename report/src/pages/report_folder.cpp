#include "endorange/report/report_checks.hpp"
#include "endorange/support/writable_folder.hpp"

namespace endorange {

void check_report_folder(const std::filesystem::path& dir) {
  const std::string place = "-o " + dir.string();
  std::error_code ignored;
  if (std::filesystem::exists(dir / "study.json", ignored)) {
    throw InputError(place, "this is a study's folder, and its own report would be lost",
                     "give another folder");
  }
  check_writable_folder(dir, place);
}

}  // namespace endorange
