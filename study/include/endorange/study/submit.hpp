#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "endorange/study/stages.hpp"

namespace endorange {

/// `endorange submit CASE -o DIR`.
struct SubmitRequest {
  StudyRequest study;
  std::optional<int> jobs{};           ///< In the array; by default one for each run, up to 100.
  int ranks = 1;                       ///< Of each job. They share each run's grid.
  std::optional<int> cpus{};           ///< Of each rank; by default 8, or its share of a smaller machine.
  std::optional<int> gpus{};           ///< Of each job; by default one, unless the study's device is the CPU.
  std::string launcher = "srun";       ///< Or "mpirun".
  std::vector<std::string> options{};  ///< For sbatch, such as "--partition=long". They override ours.
  bool print_only = false;
  std::vector<std::string> report_options{};  ///< For the report job alone. They override `options`.
};

struct SubmitOutcome {
  int jobs = 0;
  int cpus = 0;
  std::int64_t minutes = 0;     ///< The time limit of each job of the array.
  std::int64_t memory_mb = 0;   ///< Of each rank.
  std::string simulate_script;  ///< Of the array.
  std::string report_script;
  std::string simulate_job;  ///< Slurm's numbers, unless the scripts are only printed.
  std::string report_job;
};

/// Unless it only prints, it prepares the folder, keeps the scripts in its jobs/, and gives them to sbatch.
/// Throws InputError before it changes any file, and std::runtime_error if sbatch fails.
[[nodiscard]] SubmitOutcome submit_study(const SubmitRequest& request, const Observer& observer);

}  // namespace endorange
