#pragma once

#include <string>

namespace endorange {

/// The processes that srun or mpirun started together, by the launcher's variables. They are the ranks of
/// Ranks::world() only if the launcher and this program's MPI understand each other.
struct LaunchedTasks {
  int count = 1;
  int own = 0;
  int on_this_machine = 1;
};
[[nodiscard]] LaunchedTasks launched_tasks();

/// The tasks or ranks that divide this machine's memory and cores, this one included.
[[nodiscard]] int tasks_on_this_machine();

/// The cores that any rank on this machine may run on. Without an MPI world, all of the machine's.
[[nodiscard]] int cores_of_tasks_on_this_machine();

/// Throws InputError at `place` if several tasks were started, and they are not one MPI world.
void require_one_mpi_world(const std::string& place);

/// For the first of such tasks, what follows from that and the remedy. Otherwise empty.
[[nodiscard]] std::string separate_tasks_note();

}  // namespace endorange
