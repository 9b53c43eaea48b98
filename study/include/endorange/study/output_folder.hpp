#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/study/case.hpp"
#include "endorange/study/observer.hpp"
#include "endorange/study/simulated_run.hpp"

namespace endorange {

/// One simulation that a case calls for.
struct PlannedRun {
  double depth_m = 0;
  std::string fingerprint;

  [[nodiscard]] std::string file_name() const;
  bool operator==(const PlannedRun&) const = default;
};

/// A study's results. All that lies outside superseded/ belongs to case.toml; what no longer does is moved
/// there, and nothing is deleted. study.json records the case and its runs, so that later stages need no
/// body.
class OutputFolder {
 public:
  OutputFolder(std::filesystem::path dir, Observer observer);

  [[nodiscard]] const std::filesystem::path& dir() const { return dir_; }
  [[nodiscard]] std::filesystem::path run_file(const PlannedRun& run) const;

  /// Makes this the folder of `study`, and leaves in runs/ exactly those of `runs` that are finished, here
  /// or in superseded/. Throws InputError if the folder cannot be made.
  void prepare(const CaseFile& study, const std::vector<PlannedRun>& runs);

  /// The folder's case.toml with `overrides` on top. Throws InputError if that would give other fields
  /// than the stored ones.
  [[nodiscard]] CaseFile stored_case(std::span<const std::string> overrides,
                                     std::span<const CaseCheck> checks) const;

  [[nodiscard]] std::vector<PlannedRun> planned_runs() const;

  /// One for each planned run. Throws InputError unless all are there, whole, and of this case.
  [[nodiscard]] std::vector<SimulatedRun> read_runs() const;

  /// Whether the estimates are here, and are those that `study` would give.
  [[nodiscard]] bool has_estimates_for(const CaseFile& study) const;

  /// Records `study`, and moves away the results that its changes make stale.
  void record(const CaseFile& study, const std::vector<PlannedRun>& runs);

 private:
  [[nodiscard]] std::optional<Stage> stale_from(const CaseFile& study,
                                                const std::vector<PlannedRun>& runs) const;
  void supersede_results(Stage from, const std::string& their_case);
  void supersede_runs_other_than(const std::vector<PlannedRun>& runs);
  void take_back(const PlannedRun& run);

  std::filesystem::path dir_;
  Observer observer_;
};

}  // namespace endorange
