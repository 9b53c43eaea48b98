#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace endorange {

/// One word for the shell, whatever it holds.
[[nodiscard]] std::string shell_word(const std::string& text);

struct SlurmJob {
  std::vector<std::string> command;
  std::filesystem::path working_dir;
  int cpus = 1;
  std::int64_t minutes = 0;
  std::int64_t memory_mb = 0;        ///< Of each rank.
  std::vector<std::string> options;  ///< The user's, and the request for GPUs.
};

/// An array whose jobs add their --shard to the command. Shortly before its time limit, a job asks the
/// command to stop, and queues itself again. `launcher` starts the command if there are several ranks.
[[nodiscard]] std::string array_job_script(const SlurmJob& job, int jobs, int ranks,
                                           const std::string& launcher);

[[nodiscard]] std::string report_job_script(const SlurmJob& job);

}  // namespace endorange
