#pragma once

#include <cmath>
#include <filesystem>

namespace endorange {

/// What a batch system or a container allows all processes of a job together. Infinite if it sets no limit.
struct ControlGroupLimits {
  double memory_bytes = HUGE_VAL;
  double cores = HUGE_VAL;  ///< Seconds of processor time in a second.
};

/// The least of this process's control groups and of those above them, in cgroup v1 and v2.
/// `root` is the folder that holds proc/ and the groups' mounts.
[[nodiscard]] ControlGroupLimits control_group_limits(const std::filesystem::path& root = "/");

}  // namespace endorange
