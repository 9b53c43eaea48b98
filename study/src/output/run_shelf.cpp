#include "output/run_shelf.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "endorange/simulation/run_archive.hpp"
#include "endorange/study/population_file.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/files.hpp"

namespace endorange {
namespace {

std::filesystem::path shelf_of_runs(const std::filesystem::path& dir) { return dir / "superseded" / "runs"; }

}  // namespace

std::filesystem::path free_name(const std::filesystem::path& wanted) {
  create_directories(wanted.parent_path());
  std::filesystem::path name = wanted;
  for (int count = 2; exists(symlink_status(name)); ++count) {
    name.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), count, wanted.extension().string()));
  }
  return name;
}

std::string stored_fingerprint(const std::filesystem::path& file, bool is_block) {
  return is_block ? read_population_block(file).fingerprint : read_run_file(file).fingerprint;
}

std::optional<std::string> fingerprint_if_whole(const std::filesystem::path& file, bool is_block) {
  try {
    return stored_fingerprint(file, is_block);
  } catch (const InputError&) {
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
      if (file.extension() == ".h5" && !planned.contains(file)) strays.push_back({file, ""});
    }
  }
  return strays;
}

void shelve_files(const std::filesystem::path& dir, std::span<const StrayFile> strays,
                  const Observer& observer) {
  int moved = 0;
  for (const auto& [file, wanted] : strays) {
    if (!exists(symlink_status(file))) continue;
    const auto fingerprint = fingerprint_if_whole(file, file.parent_path().filename() == "population");
    if (fingerprint == wanted) continue;
    const std::filesystem::path shelved =
        free_name(shelf_of_runs(dir) /
                  fmt::format("{}.{}.h5", file.stem().string(), fingerprint.value_or("unreadable")));
    std::filesystem::rename(file, shelved);
    if (fingerprint) {
      ++moved;
    } else {
      observer.note(fmt::format("{} is not a whole run file; it is now {}", file.string(), shelved.string()));
    }
  }
  if (moved > 0) {
    observer.note(fmt::format("runs of another case, body or solver version are moved to {}: {}",
                              shelf_of_runs(dir).string(), moved));
  }
}

void take_back_files(const std::filesystem::path& dir, const RunPlan& files) {
  std::multimap<std::string, std::filesystem::path> shelved;
  for (const std::filesystem::path& file : files_in(shelf_of_runs(dir))) {
    const std::string tag = file.stem().extension();  // ".FINGERPRINT", or with "-2" after it.
    if (!tag.empty()) shelved.emplace(tag.substr(1, tag.find('-') - 1), file);
  }
  if (shelved.empty()) return;
  for (const PlannedFile& planned : files) {
    const std::filesystem::path file = dir / planned.path();
    const std::string fingerprint = planned.fingerprint();
    for (auto match = shelved.find(fingerprint); match != shelved.end() && !exists(file);
         match = shelved.find(fingerprint)) {
      if (fingerprint_if_whole(match->second, !planned.block.empty()) == fingerprint) {
        std::filesystem::rename(match->second, file);
      }
      shelved.erase(match);
    }
  }
}

}  // namespace endorange
