#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/study/case.hpp"
#include "endorange/study/run_plan.hpp"
#include "endorange/support/file_lock.hpp"
#include "endorange/support/observer.hpp"
#include "endorange/support/output_files.hpp"

namespace endorange {

/// Where in the output folder a group's estimates and report are. The group without a name has the folder
/// itself.
[[nodiscard]] std::filesystem::path group_folder(const std::string& group);

/// A study's results. They belong to case.toml; those that no longer do are moved to superseded/, and none
/// is deleted. study.json records the case and its runs, so that later stages need no
/// body. Any number of processes may work on the folder at once, as long as they plan the same runs.
class OutputFolder {
 public:
  OutputFolder(std::filesystem::path dir, Observer observer);

  [[nodiscard]] const std::filesystem::path& dir() const { return dir_; }

  [[nodiscard]] const OutputFiles& files() const { return files_; }

  /// Where the case of `study` is or will be: case.toml, unless that is the user's own and says otherwise.
  [[nodiscard]] std::filesystem::path case_path(const CaseFile& study) const;

  /// Throws InputError if the stages up to `last` would have to replace a file of the user's.
  void check_names(const RunPlan& files, Stage last) const;

  /// Keeps processes with other runs than `files` out while this object lives. Throws InputError if there
  /// is such a process, or if the folder cannot be made.
  void enter(const RunPlan& files);

  /// Enters, makes this the folder of `study`, and leaves in it exactly those of `files` that are finished,
  /// here or in superseded/. `table` becomes runs.csv.
  void prepare(const CaseFile& study, const RunPlan& files, const std::string& table);

  /// Sets aside those of `files` that are there, but damaged or of another case.
  void remove_wrong_files(const RunPlan& files);

  /// The folder's case.toml with `overrides` on top. Throws InputError if that would give other fields
  /// than the stored ones.
  [[nodiscard]] CaseFile stored_case(std::span<const std::string> overrides,
                                     const MayBeIdle& may_be_idle = {}) const;

  [[nodiscard]] RunPlan planned_files() const;

  /// Throws InputError unless all are there, whole, and of this case.
  void check_files(const RunPlan& files) const;

  /// Whether the estimates are here, and are those that `study` would give.
  [[nodiscard]] bool has_estimates_for(const CaseFile& study, const RunPlan& files) const;

  /// Records `study`, and moves away the results that its changes make stale.
  void record(const CaseFile& study, const RunPlan& files);

  /// While it is held, no other process estimates or reports.
  [[nodiscard]] FileLock lock_results() const;

 private:
  [[nodiscard]] FileLock lock_layout() const;
  void record_case(const CaseFile& study);
  void supersede_results(Stage from, const std::string& their_case);

  std::filesystem::path dir_;
  Observer observer_;
  OutputFiles files_;
  std::optional<FileLock> presence_;
};

}  // namespace endorange
