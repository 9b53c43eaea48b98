#include "endorange/support/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "endorange/support/text.hpp"

namespace endorange {
namespace {

struct GroupMount {
  std::string options;          ///< They include the controllers. Empty for v2.
  std::filesystem::path group;  ///< The one at the mount's top; a container sees none above its own.
  std::filesystem::path folder;
};

/// A line of mountinfo is: ID PARENT DEVICE ROOT FOLDER ... - TYPE SOURCE OPTIONS
std::vector<GroupMount> group_mounts(const std::filesystem::path& root) {
  std::vector<GroupMount> mounts;
  std::ifstream list(root / "proc/self/mountinfo");
  for (std::string line; std::getline(list, line);) {
    const std::vector<std::string> words = words_of(line);
    const bool is_v1 = line.find(" - cgroup ") != std::string::npos;
    if (is_v1 || line.find(" - cgroup2 ") != std::string::npos) {
      mounts.push_back({is_v1 ? words.back() : "", words.at(3), root / words.at(4).substr(1)});
    }
  }
  return mounts;
}

/// A group has only the files of its own version and controllers. No limit is "max", -1 or a huge number.
void tighten_by_group(const std::filesystem::path& group, ControlGroupLimits& limits) {
  for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
    if (double bytes = 0; std::ifstream(group / file) >> bytes) {
      limits.memory_bytes = std::min(limits.memory_bytes, bytes);
    }
  }
  double quota_us = 0, period_us = 0;
  std::ifstream(group / "cpu.max") >> quota_us >> period_us;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota_us;
  std::ifstream(group / "cpu.cfs_period_us") >> period_us;
  if (quota_us > 0 && period_us > 0) limits.cores = std::min(limits.cores, quota_us / period_us);
}

}  // namespace

ControlGroupLimits control_group_limits(const std::filesystem::path& root) {
  ControlGroupLimits limits;
  const std::vector<GroupMount> mounts = group_mounts(root);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, own; std::getline(groups, id, ':') &&
                                         std::getline(groups, controllers, ':') &&
                                         std::getline(groups, own);) {
    for (const GroupMount& mount : mounts) {
      if (("," + mount.options + ",").find("," + controllers + ",") == std::string::npos) continue;
      const std::filesystem::path below = std::filesystem::path(own).lexically_relative(mount.group);
      if (below.empty() || *below.begin() == "..") continue;
      std::filesystem::path group = mount.folder;
      tighten_by_group(group, limits);
      for (const std::filesystem::path& name : below) tighten_by_group(group /= name, limits);
    }
  }
  return limits;
}

}  // namespace endorange
