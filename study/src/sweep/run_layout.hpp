#pragma once

// Which runs a case calls for, and where they go. Nothing here makes a grid or opens a body's file.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "endorange/ranging/estimates.hpp"
#include "endorange/study/case.hpp"
#include "endorange/study/run_plan.hpp"

namespace endorange {

/// Calls `work` for each of `points`, on OpenMP's threads if `in_parallel`. The faults of all calls become
/// one InputError, in which each says at which point it first arose.
void for_each_point(const ParameterSweep& sweep, std::span<const std::size_t> points, bool in_parallel,
                    const std::function<void(std::size_t point)>& work);

struct RunLayout {
  RunPlan files;  ///< Without fingerprints, and with a depth of 0 where only the body tells it.
  std::size_t most_receivers = 0;
};

/// Such as "tilt_deg_10_depth_40mm".
[[nodiscard]] std::string run_name(const SweepPoint& point, double depth_m, bool is_by_position);

/// The text of runs.csv.
[[nodiscard]] std::string run_table(const ParameterSweep& sweep, const RunPlan& files);

/// Throws InputError, with case keys as places.
[[nodiscard]] RunLayout lay_out_runs(const Case& settings);

/// The files of one group.
struct FileGroup {
  std::string name;
  RunPlan files;
  std::size_t bodies = 0;
  std::size_t deepest_point = 0;
  std::size_t sites = 0;
  double deepest_m = 0;

  /// Of the deepest point, with its depth even if only the body tells it.
  [[nodiscard]] FieldSettings fields(const ParameterSweep& sweep) const;
};

[[nodiscard]] std::vector<FileGroup> group_files(const RunPlan& files);

/// check_ranging for each group. Throws InputError, with case keys as places.
std::vector<SkippedProtocol> check_groups(const Case& settings, const RunPlan& files);

}  // namespace endorange
