#include "endorange/support/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "endorange/support/errors.hpp"
#include "endorange/support/ranks.hpp"
#include "endorange/support/text.hpp"

namespace endorange {
namespace {

int launcher_number(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text == nullptr ? otherwise : static_cast<int>(whole_number_in(text).value_or(otherwise));
}

bool tasks_are_separate() { return launched_tasks().count > Ranks::world().count(); }

const char* way_to_one_world() {
  return Ranks::has_mpi() ? "start them with srun --mpi=pmix (--mpi=pmi2 for MPICH), or with the mpirun of "
                            "the MPI that this program was built with"
                          : "build with -DENDORANGE_MPI=ON";
}

}  // namespace

LaunchedTasks launched_tasks() {
  // mpirun comes first: under Slurm its daemons are the step's tasks, and its ranks inherit their variables.
  if (const int count = launcher_number("OMPI_COMM_WORLD_SIZE", 0); count > 0) {
    return {count, launcher_number("OMPI_COMM_WORLD_RANK", 0),
            launcher_number("OMPI_COMM_WORLD_LOCAL_SIZE", 1)};
  }
  const char* local_tasks = std::getenv("SLURM_GTIDS");
  const int in_step = local_tasks == nullptr ? 1 : static_cast<int>(words_of(local_tasks, ",").size());
  if (const int count = launcher_number("PMI_SIZE", 0); count > 0) {
    return {count, launcher_number("PMI_RANK", 0), launcher_number("MPI_LOCALNRANKS", in_step)};
  }
  // Of the tasks of `srun --pty`, only the first has the terminal and runs commands.
  const int count = launcher_number("SLURM_STEP_NUM_TASKS", 1);
  if (count <= 1 || std::getenv("SLURM_PTY_PORT") != nullptr) return {};
  return {count, launcher_number("SLURM_PROCID", 0), in_step};
}

int tasks_on_this_machine() {
  return Ranks::world().count() > 1 ? Ranks::on_this_machine()
                                    : std::max(1, launched_tasks().on_this_machine);
}

void require_one_mpi_world(const std::string& place) {
  if (!tasks_are_separate()) return;
  throw InputError(place, fmt::format("the {} tasks are not one MPI world", launched_tasks().count),
                   way_to_one_world());
}

std::string separate_tasks_note() {
  const LaunchedTasks tasks = launched_tasks();
  if (!tasks_are_separate() || tasks.own != 0) return "";
  return fmt::format(
      "the {} tasks are not one MPI world: they share out the runs of one folder, but divide no grid and no "
      "GPUs, and each repeats all other work. For ranks, {}",
      tasks.count, way_to_one_world());
}

}  // namespace endorange
