#include "endorange/simulation/machine_memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "endorange/support/control_group.hpp"
#include "endorange/support/launch.hpp"
#include "endorange/support/ranks.hpp"

namespace endorange {
namespace {

bool plans_for_other_machines = false;

}  // namespace

void lift_memory_limit() { plans_for_other_machines = true; }

double memory_limit_bytes() {
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  limit = std::min(limit, control_group_limits().memory_bytes) / tasks_on_this_machine();
  if (rlimit address_space{}; getrlimit(RLIMIT_AS, &address_space) == 0) {
    limit = std::min(limit, static_cast<double>(address_space.rlim_cur));
  }
  return limit;
}

void check_memory(double needed_bytes, const ModelSize& size, std::string_view place, std::string_view remedy,
                  std::vector<Fault>& faults) {
  constexpr double gigabyte = 1e9;
  constexpr double large_cluster_bytes = 1e14;
  const double limit_bytes =
      plans_for_other_machines
          ? large_cluster_bytes
          : memory_limit_bytes() / rank_memory_share(size.cells[2], Ranks::world().count());
  if (needed_bytes <= limit_bytes) return;
  faults.push_back(
      {std::string(place),
       fmt::format("a grid of {:.0f} x {:.0f} x {:.0f} cells needs {:.1f} GB of memory, and {:.1f} GB "
                   "is available",
                   size.cells[0], size.cells[1], size.cells[2], needed_bytes / gigabyte,
                   limit_bytes / gigabyte),
       std::string(remedy)});
}

double peak_memory_bytes() {
  constexpr double kibibyte = 1024;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * kibibyte;
}

}  // namespace endorange
