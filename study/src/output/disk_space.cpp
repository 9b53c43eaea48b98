#include "output/disk_space.hpp"

#include <fmt/format.h>

#include "endorange/support/errors.hpp"
#include "output/superseded_runs.hpp"

namespace endorange {

void check_disk_space(const std::filesystem::path& dir, const RunPlan& files,
                      const std::map<std::size_t, double>& bytes_of_run_at_point) {
  std::error_code error;
  std::filesystem::path existing = std::filesystem::absolute(dir);
  while (!std::filesystem::exists(existing, error) && existing.has_relative_path())
    existing = existing.parent_path();
  const auto free_bytes = static_cast<double>(std::filesystem::space(existing, error).available);
  if (error) return;  // Making the folder will say what is wrong.

  const auto bytes_of = [&](const PlannedFile& file) {
    return file.block.empty() ? bytes_of_run_at_point.at(file.runs.front().point) : 0;
  };
  double needed_bytes = 0;
  for (const PlannedFile& file : files) needed_bytes += bytes_of(file);
  // Reading takes long, so it is only done as far as it matters.
  for (const PlannedFile& file : files) {
    if (needed_bytes <= free_bytes) return;
    if (fingerprint_if_whole(dir / file.path(), !file.block.empty()) == file.fingerprint())
      needed_bytes -= bytes_of(file);
  }
  if (needed_bytes <= free_bytes) return;
  constexpr double gigabyte = 1e9;
  throw InputError("-o " + dir.string(),
                   fmt::format("the runs need {:.3g} GB of disk, and {:.3g} GB is free there",
                               needed_bytes / gigabyte, free_bytes / gigabyte),
                   "use another disk or fewer runs, make fields.monitors smaller or fewer, or set "
                   "exposure.save_volume = false");
}

}  // namespace endorange
