#include "endorange/support/threads.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "endorange/support/control_group.hpp"
#include "endorange/support/launch.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

/// Of `cores` that the tasks of this machine may run on. Slurm binds to cores only where the site asks it to.
int share_of_cores(int cores) {
  double usable = std::min<double>(cores, std::ceil(control_group_limits().cores));
  if (const char* allocated = std::getenv("SLURM_CPUS_ON_NODE")) {
    usable = std::min(usable, number_in(allocated).value_or(usable));
  }
  return std::max(1, static_cast<int>(usable) / tasks_on_this_machine());
}

bool environment_sets_threads() { return std::getenv("OMP_NUM_THREADS") != nullptr; }

}  // namespace

int default_thread_count() {
  if (environment_sets_threads()) return omp_get_max_threads();
  return std::min(omp_get_num_procs(), share_of_cores(cores_of_tasks_on_this_machine()));
}

std::string idle_cores_note(int threads) {
  cpu_set_t of_launcher{};
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr ||
      sched_getaffinity(getppid(), sizeof of_launcher, &of_launcher) != 0) {
    return "";
  }
  if (threads == 0) threads = environment_sets_threads() ? omp_get_max_threads() : max_threads;
  const int own = omp_get_num_procs(), wanted = std::min(threads, share_of_cores(CPU_COUNT(&of_launcher)));
  if (own >= wanted) return "";
  return fmt::format(
      "mpirun has bound each rank to {} of the {} CPUs that it could use; give mpirun --bind-to none", own,
      wanted);
}

}  // namespace endorange
