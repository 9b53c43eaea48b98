#include "output/superseded_runs.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "endorange/simulation/run_archive.hpp"
#include "endorange/simulation/stored_fields.hpp"
#include "endorange/study/population_file.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/output_files.hpp"

namespace endorange {
namespace {

std::filesystem::path superseded_runs_dir(const std::filesystem::path& dir) {
  return dir / "superseded" / "runs";
}

/// The user's own files need not even be readable.
bool is_run_file(const std::filesystem::path& file) {
  try {
    return fingerprint_if_whole(file, file.parent_path().filename() == "population").has_value();
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

std::string stored_fingerprint(const std::filesystem::path& file, bool is_block) {
  return is_block ? read_population_block(file).fingerprint : read_run_file(file).fingerprint;
}

std::optional<std::string> fingerprint_if_whole(const std::filesystem::path& file, bool is_block) {
  try {
    return stored_fingerprint(file, is_block);
  } catch (const DamagedRun&) {
    return std::nullopt;
  }
}

std::vector<StrayFile> wrong_files(const std::filesystem::path& dir, const RunPlan& files) {
  std::vector<StrayFile> strays;
  for (const PlannedFile& planned : files) {
    const std::filesystem::path file = dir / planned.path();
    if (exists(file) && fingerprint_if_whole(file, !planned.block.empty()) != planned.fingerprint()) {
      strays.push_back({file, planned.fingerprint()});
    }
  }
  return strays;
}

std::vector<StrayFile> unplanned_files(const std::filesystem::path& dir, const RunPlan& files) {
  std::set<std::string> planned;
  for (const PlannedFile& file : files) planned.insert(dir / file.path());
  std::vector<StrayFile> strays;
  for (const char* folder : {"runs", "population"}) {
    for (const std::filesystem::path& file : files_in(dir / folder)) {
      if (file.extension() == ".h5" && !planned.contains(file) && is_run_file(file))
        strays.push_back({file, ""});
    }
  }
  return strays;
}

void supersede_runs(const std::filesystem::path& dir, std::span<const StrayFile> strays,
                    const Observer& observer) {
  int moved = 0;
  for (const auto& [file, wanted] : strays) {
    if (!exists(symlink_status(file))) continue;
    const auto fingerprint = fingerprint_if_whole(file, file.parent_path().filename() == "population");
    if (fingerprint == wanted) continue;
    const std::filesystem::path superseded =
        free_name(superseded_runs_dir(dir) /
                  fmt::format("{}.{}.h5", file.stem().string(), fingerprint.value_or("unreadable")));
    move_file(file, superseded);
    if (fingerprint) {
      ++moved;
    } else {
      observer.note(
          fmt::format("{} is not a whole run file; it is now {}", file.string(), superseded.string()));
    }
  }
  if (moved > 0) {
    observer.note(fmt::format("runs of another case, body or solver version are moved to {}: {}",
                              superseded_runs_dir(dir).string(), moved));
  }
}

void restore_runs(const std::filesystem::path& dir, const RunPlan& files) {
  std::multimap<std::string, std::filesystem::path> superseded;
  for (const std::filesystem::path& file : files_in(superseded_runs_dir(dir))) {
    const std::string tag = file.stem().extension();  // ".FINGERPRINT", or with "-2" after it.
    if (!tag.empty()) superseded.emplace(tag.substr(1, tag.find('-') - 1), file);
  }
  if (superseded.empty()) return;
  for (const PlannedFile& planned : files) {
    const std::filesystem::path file = dir / planned.path();
    const std::string fingerprint = planned.fingerprint();
    for (auto match = superseded.find(fingerprint); match != superseded.end() && !exists(file);
         match = superseded.find(fingerprint)) {
      if (fingerprint_if_whole(match->second, !planned.block.empty()) == fingerprint) {
        move_file(match->second, file);
      }
      superseded.erase(match);
    }
  }
}

}  // namespace endorange
