#include "endorange/study/output_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "endorange/support/digest.hpp"
#include "endorange/support/files.hpp"
#include "endorange/support/version.hpp"
#include "output/manifest.hpp"
#include "output/run_shelf.hpp"

namespace endorange {
namespace {

namespace fs = std::filesystem;

constexpr const char* run_table_name = "runs.csv";

struct StageResult {
  const char* name;
  Stage stage;
};

constexpr std::array stage_results{
    StageResult{"errors.csv", Stage::estimate}, StageResult{"ranging.json", Stage::estimate},
    StageResult{"summary.json", Stage::report}, StageResult{"report.html", Stage::report},
    StageResult{"figures", Stage::report},      StageResult{"tables", Stage::report},
    StageResult{"ports", Stage::report},        StageResult{"channel.csv", Stage::report}};

/// The keys of either case that have another value in the other one.
std::vector<CaseKey> changed_keys(const CaseFile& now, const CaseFile& before) {
  std::map<std::string, CaseKey> old_keys;
  for (const CaseKey& key : before.keys) old_keys[key.path] = key;
  std::vector<CaseKey> changed;
  for (const CaseKey& key : now.keys) {
    if (key.value != old_keys[key.path].value) changed.push_back(key);
    old_keys.erase(key.path);
  }
  for (const auto& [path, key] : old_keys) {
    if (!key.value.empty()) changed.push_back({path, "", path, key.stage});
  }
  return changed;
}

std::string content_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

std::optional<Stage> stale_from(const std::optional<Manifest>& before, const CaseFile& study,
                                const RunPlan& files) {
  if (!before || before->files != files || before->version != program_version()) return Stage::simulate;
  if (before->case_text == study.text) return std::nullopt;
  try {
    const std::vector<CaseKey> changed =
        changed_keys(study, parse_case(before->case_text, manifest_name, {}, {}, any_key));
    if (changed.empty()) return std::nullopt;
    return std::ranges::min(changed, {}, &CaseKey::stage).stage;
  } catch (const InputError&) {
    return Stage::simulate;
  }
}

}  // namespace

OutputFolder::OutputFolder(fs::path dir, Observer observer)
    : dir_(std::move(dir)), observer_(std::move(observer)) {}

fs::path OutputFolder::group_dir(const std::string& group) const {
  return group.empty() ? dir_ : dir_ / "groups" / group;
}

void OutputFolder::enter(const RunPlan& files) {
  if (presence_) return;
  std::set<fs::path> folders{"work"};
  Digest digest;
  for (const PlannedFile& file : files) {
    folders.insert(file.path().parent_path());
    digest.add(file.path().string()).add(file.fingerprint());
  }
  std::error_code error;
  for (const fs::path& folder : folders) {
    if (!error) fs::create_directories(dir_ / folder, error);
  }
  if (!error && ::access(dir_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError("-o " + dir_.string(), "the output folder cannot be used: " + error.message(),
                     "give a folder that you can write to, or a new name inside one");
  }
  const fs::path own = dir_ / "work" / (digest.hex() + ".case");
  FileLock presence = FileLock::share(own);
  for (const fs::path& other : files_in(dir_ / "work")) {
    if (other.extension() != ".case" || other == own) continue;
    if (FileLock::holder(other)) {
      throw InputError("-o " + dir_.string(),
                       "another process is working here on other runs than this case's",
                       "wait for it, stop it, or give another folder; `endorange status` shows its runs");
    }
  }
  presence_.emplace(std::move(presence));
}

void OutputFolder::prepare(const CaseFile& study, const RunPlan& files, const std::string& table) {
  enter(files);
  remove_wrong_files(files);
  {
    const FileLock lock = lock_layout();
    shelve_files(dir_, unplanned_files(dir_, files), observer_);
    take_back_files(dir_, files);
  }
  record(study, files);

  const FileLock lock = lock_layout();
  const std::string present_table = content_of(dir_ / run_table_name);
  if (present_table == table) return;
  if (!present_table.empty() && !present_table.starts_with("run,file,")) keep_copy(run_table_name);
  write_file(dir_ / run_table_name, table);
}

void OutputFolder::remove_wrong_files(const RunPlan& files) {
  // Reading takes long, so workers do it side by side, and take turns only to move files.
  const std::vector<StrayFile> strays = wrong_files(dir_, files);
  if (strays.empty()) return;
  const FileLock lock = lock_layout();
  shelve_files(dir_, strays, observer_);
}

CaseFile OutputFolder::stored_case(std::span<const std::string> overrides,
                                   const MayBeIdle& may_be_idle) const {
  const CaseFile simulated =
      parse_case(required_manifest(dir_).case_text, dir_ / manifest_name, {}, {}, any_key);
  const auto is_as_stored = [&](const CaseKey& key) {
    return (may_be_idle && may_be_idle(key)) ||
           std::ranges::any_of(simulated.keys, [&](const CaseKey& stored) {
             return stored.path == key.path && stored.value == key.value;
           });
  };
  CaseFile study = read_case(dir_ / "case.toml", overrides, {}, is_as_stored);
  std::vector<Fault> faults;
  for (const CaseKey& key : changed_keys(study, simulated)) {
    if (key.stage != Stage::simulate) continue;
    faults.push_back({key.place, "the stored fields were simulated with another value",
                      fmt::format("undo the change, or give it to `endorange run {} -o {}`",
                                  (dir_ / "case.toml").string(), dir_.string())});
  }
  throw_if_any(std::move(faults));
  return study;
}

RunPlan OutputFolder::planned_files() const { return required_manifest(dir_).files; }

void OutputFolder::check_files(const RunPlan& files) const {
  constexpr std::size_t most_named = 20;
  std::vector<Fault> faults;
  for (const PlannedFile& planned : files) {
    const fs::path file = dir_ / planned.path();
    try {
      if (stored_fingerprint(file, !planned.block.empty()) != planned.fingerprint()) {
        faults.push_back({file.string(), "this run belongs to another case",
                          "simulate the case again with the same output folder"});
      }
    } catch (const InputError& error) {
      faults.push_back(error.faults().front());
    }
  }
  if (const std::size_t count = faults.size(); count > most_named) {
    faults.resize(most_named);
    faults.push_back({dir_.string(), fmt::format("{} more files are missing or damaged", count - most_named),
                      "see `endorange status " + dir_.string() + "`"});
  }
  throw_if_any(std::move(faults));
}

bool OutputFolder::has_estimates_for(const CaseFile& study, const RunPlan& files) const {
  std::set<fs::path> needed{dir_ / "errors.csv"};
  for (const PlannedFile& file : files) {
    for (const char* name : {"errors.csv", "ranging.json"})
      needed.insert(group_dir(file.runs[0].group) / name);
  }
  return std::ranges::all_of(needed, [](const fs::path& file) { return fs::exists(file); }) &&
         stale_from(read_manifest(dir_), study, files).value_or(Stage::report) == Stage::report;
}

void OutputFolder::record(const CaseFile& study, const RunPlan& files) {
  const FileLock lock = lock_layout();
  const std::optional<Manifest> before = read_manifest(dir_);
  if (const auto stage = stale_from(before, study, files)) {
    supersede_results(*stage, before ? before->case_text : "");
  }
  const std::string present_case = content_of(dir_ / "case.toml");
  const bool is_ours = present_case == study.text || (before && present_case == before->case_text);
  if (!is_ours && fs::exists(dir_ / "case.toml")) keep_copy("case.toml");
  if (!before && fs::exists(dir_ / manifest_name)) keep_copy(manifest_name);

  const Manifest manifest{program_version(), study.text, files};
  if (before != manifest) write_manifest(dir_, manifest);
  if (present_case != study.text) write_file(dir_ / "case.toml", study.text);
}

FileLock OutputFolder::lock_results() const { return FileLock::take(dir_ / "work" / "results.lock"); }

FileLock OutputFolder::lock_layout() const {
  FileLock lock = FileLock::take(dir_ / "work" / "layout.lock");
  if (lock.was_abandoned()) {
    for (const char* name : {manifest_name, "case.toml", run_table_name}) remove_partial_writes(dir_ / name);
  }
  return lock;
}

/// For a file that has one of the program's names, but is the user's.
void OutputFolder::keep_copy(const std::string& name) {
  const fs::path copy = free_name(dir_ / "superseded" / name);
  write_file(copy, content_of(dir_ / name));
  observer_.note(fmt::format("{} is written anew; the former one is now {}", name, copy.string()));
}

void OutputFolder::supersede_results(Stage from, const std::string& their_case) {
  std::vector<fs::path> places{""};
  for (const fs::path& group : files_in(dir_ / "groups")) places.push_back("groups" / group.filename());
  fs::path shelf;
  for (const fs::path& place : places) {
    for (const StageResult& result : stage_results) {
      if (result.stage < from || !fs::exists(dir_ / place / result.name)) continue;
      if (shelf.empty()) {
        shelf = free_name(dir_ / "superseded" / "results");
        fs::create_directory(shelf);
        if (!their_case.empty()) write_file(shelf / "case.toml", their_case);
        observer_.note("results that are not of this case are moved to " + shelf.string());
      }
      fs::create_directories(shelf / place);
      fs::rename(dir_ / place / result.name, shelf / place / result.name);
    }
    if (!place.empty()) ::rmdir((dir_ / place).c_str());  // Only if that has left it empty.
  }
}

}  // namespace endorange
