#pragma once

#include <string>

namespace endorange {

/// The most that a user may ask for.
inline constexpr int max_threads = 4096;

/// OMP_NUM_THREADS if that is set. Otherwise this task's share of the job's cores on this machine, which the
/// tasks' affinity, a CPU quota and Slurm's allocation all limit.
[[nodiscard]] int default_thread_count();

/// What to tell the user if mpirun has bound this rank to fewer cores than its share. Otherwise empty.
/// `threads` is what the user asked for, or 0.
[[nodiscard]] std::string idle_cores_note(int threads);

}  // namespace endorange
