#include "endorange/study/output_folder.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <sstream>

#include "endorange/study/run_file.hpp"
#include "endorange/study/version.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/files.hpp"
#include "output/manifest.hpp"

namespace endorange {
namespace {

namespace fs = std::filesystem;

struct StageResult {
  const char* name;
  Stage stage;
};

constexpr std::array stage_results{
    StageResult{"errors.csv", Stage::estimate}, StageResult{"ranging.json", Stage::estimate},
    StageResult{"summary.json", Stage::report}, StageResult{"report.html", Stage::report},
    StageResult{"figures", Stage::report},      StageResult{"tables", Stage::report}};

/// `wanted` if nothing has that name, or else the first free one of STEM-2.EXT, STEM-3.EXT...
fs::path free_name(const fs::path& wanted) {
  fs::create_directories(wanted.parent_path());
  fs::path name = wanted;
  for (int count = 2; fs::exists(fs::symlink_status(name)); ++count) {
    name.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), count, wanted.extension().string()));
  }
  return name;
}

std::optional<std::string> fingerprint_if_whole(const fs::path& file) {
  try {
    return read_run_file(file).fingerprint;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Where a superseded run waits to be taken back.
fs::path shelved_run(const fs::path& dir, const fs::path& file_name, const std::string& fingerprint) {
  return dir / "superseded" / "runs" / fmt::format("{}.{}.h5", file_name.stem().string(), fingerprint);
}

Manifest required_manifest(const fs::path& dir) {
  std::optional<Manifest> manifest = read_manifest(dir);
  if (!manifest) {
    throw InputError(dir.string(),
                     fmt::format("this is no study's folder: it has no readable {}", manifest_name),
                     "give the folder that `endorange simulate CASE -o DIR` wrote, or run that again");
  }
  return std::move(*manifest);
}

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

}  // namespace

std::string PlannedRun::file_name() const { return fmt::format("depth_{:.15g}mm.h5", depth_m / millimetre); }

OutputFolder::OutputFolder(fs::path dir, Observer observer)
    : dir_(std::move(dir)), observer_(std::move(observer)) {}

fs::path OutputFolder::run_file(const PlannedRun& run) const { return dir_ / "runs" / run.file_name(); }

void OutputFolder::prepare(const CaseFile& study, const std::vector<PlannedRun>& runs) {
  std::error_code error;
  if (fs::create_directories(dir_, error); !error) fs::create_directory(dir_ / "runs", error);
  if (!error && ::access(dir_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError("-o " + dir_.string(), "the output folder cannot be used: " + error.message(),
                     "give a folder that you can write to, or a new name inside one");
  }
  supersede_runs_other_than(runs);
  record(study, runs);
  for (const PlannedRun& run : runs) take_back(run);
}

CaseFile OutputFolder::stored_case(std::span<const std::string> overrides,
                                   std::span<const CaseCheck> checks) const {
  const CaseFile simulated = parse_case(required_manifest(dir_).case_text, dir_ / manifest_name);
  CaseFile study = read_case(dir_ / "case.toml", overrides, checks);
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

std::vector<PlannedRun> OutputFolder::planned_runs() const { return required_manifest(dir_).runs; }

std::vector<SimulatedRun> OutputFolder::read_runs() const {
  std::vector<SimulatedRun> runs;
  std::vector<Fault> faults;
  for (const PlannedRun& planned : planned_runs()) {
    try {
      if (runs.emplace_back(read_run_file(run_file(planned))).fingerprint != planned.fingerprint) {
        faults.push_back({run_file(planned).string(), "this run belongs to another case",
                          "simulate the case again with the same output folder"});
      }
    } catch (const InputError& error) {
      faults.push_back(error.faults().front());
    }
  }
  throw_if_any(std::move(faults));
  return runs;
}

bool OutputFolder::has_estimates_for(const CaseFile& study) const {
  const auto is_missing = [&](const StageResult& result) {
    return result.stage == Stage::estimate && !fs::exists(dir_ / result.name);
  };
  return std::ranges::none_of(stage_results, is_missing) &&
         stale_from(study, planned_runs()).value_or(Stage::report) == Stage::report;
}

void OutputFolder::record(const CaseFile& study, const std::vector<PlannedRun>& runs) {
  const std::optional<Manifest> before = read_manifest(dir_);
  if (const auto stage = stale_from(study, runs)) supersede_results(*stage, before ? before->case_text : "");

  // Files of these names that the program did not write are the user's, so a copy is kept.
  const auto keep_copy = [&](const fs::path& name) {
    const fs::path copy = free_name(dir_ / "superseded" / name);
    fs::copy_file(dir_ / name, copy);
    observer_.note(fmt::format("{} is written anew; the former one is now {}", name.string(), copy.string()));
  };
  const std::string present_case = content_of(dir_ / "case.toml");
  const bool is_ours = present_case == study.text || (before && present_case == before->case_text);
  if (!is_ours && fs::exists(dir_ / "case.toml")) keep_copy("case.toml");
  if (!before && fs::exists(dir_ / manifest_name)) keep_copy(manifest_name);

  write_manifest(dir_, {program_version(), study.text, runs});
  if (present_case != study.text) write_file(dir_ / "case.toml", study.text);
}

std::optional<Stage> OutputFolder::stale_from(const CaseFile& study,
                                              const std::vector<PlannedRun>& runs) const {
  const std::optional<Manifest> before = read_manifest(dir_);
  if (!before || before->runs != runs || before->version != program_version()) return Stage::simulate;
  try {
    const std::vector<CaseKey> changed =
        changed_keys(study, parse_case(before->case_text, dir_ / manifest_name));
    if (changed.empty()) return std::nullopt;
    return std::ranges::min(changed, {}, &CaseKey::stage).stage;
  } catch (const InputError&) {
    return Stage::simulate;
  }
}

void OutputFolder::supersede_results(Stage from, const std::string& their_case) {
  fs::path shelf;
  for (const StageResult& result : stage_results) {
    if (result.stage < from || !fs::exists(dir_ / result.name)) continue;
    if (shelf.empty()) {
      shelf = free_name(dir_ / "superseded" / "results");
      fs::create_directory(shelf);
      if (!their_case.empty()) write_file(shelf / "case.toml", their_case);
      observer_.note("results that are not of this case are moved to " + shelf.string());
    }
    fs::rename(dir_ / result.name, shelf / result.name);
  }
}

void OutputFolder::supersede_runs_other_than(const std::vector<PlannedRun>& runs) {
  std::map<std::string, std::string> wanted;
  for (const PlannedRun& run : runs) wanted[run.file_name()] = run.fingerprint;
  const std::vector<fs::path> files(fs::directory_iterator(dir_ / "runs"), {});
  int moved = 0;
  for (const fs::path& file : files) {
    if (file.extension() != ".h5") continue;
    const std::optional<std::string> fingerprint = fingerprint_if_whole(file);
    const auto match = wanted.find(file.filename());
    if (match != wanted.end() && match->second == fingerprint) continue;
    const fs::path shelved = free_name(shelved_run(dir_, file, fingerprint.value_or("unreadable")));
    fs::rename(file, shelved);
    if (fingerprint) {
      ++moved;
    } else {
      observer_.note(
          fmt::format("{} is not a whole run file; it is now {}", file.string(), shelved.string()));
    }
  }
  if (moved > 0) {
    observer_.note(fmt::format("runs that are not of this case are moved to {}: {}",
                               (dir_ / "superseded" / "runs").string(), moved));
  }
}

void OutputFolder::take_back(const PlannedRun& run) {
  const fs::path shelved = shelved_run(dir_, run.file_name(), run.fingerprint);
  if (!fs::exists(run_file(run)) && fingerprint_if_whole(shelved) == run.fingerprint) {
    fs::rename(shelved, run_file(run));
  }
}

}  // namespace endorange
