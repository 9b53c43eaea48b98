#pragma once

#include <filesystem>
#include <vector>

#include "endorange/study/stages.hpp"
#include "endorange/support/observer.hpp"
#include "sweep/sweep_planner.hpp"

namespace endorange {

/// What a worker is to make.
struct WorkOrder {
  const CaseFile& study;
  const SweepPlanner& planner;
  std::filesystem::path dir;
  std::vector<const PlannedFile*> files;  ///< The same on all ranks of `team`.
  std::size_t runs_before = 0;            ///< That were finished already.
  bool has_grids = true;                  ///< Otherwise the runs are short, and each thread takes its own.
  double checkpoint_interval_s = 0;
  std::vector<std::string> devices;  ///< Each makes one run at a time.
  Ranks team;                        ///< Those that share each run. Their first claims it and writes it.
};

/// Makes the files that no other worker has claimed, then waits for the others' files, and takes over those
/// whose worker dies. A run that fails is recorded, and throws std::runtime_error after the rest are made. A
/// file that cannot be written throws at once, and SIGTERM or SIGUSR1 throws Interrupted.
void carry_out(const WorkOrder& order, const Observer& observer);

}  // namespace endorange
