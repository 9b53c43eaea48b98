#include "cluster/job_scripts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

bool needs_no_quotes(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./=:,@").find(letter) != std::string_view::npos;
  });
}

/// sbatch reads directives only up to the first command, so no text in a command can become one.
std::string job_script_head(const SlurmJob& job, std::vector<std::string> directives) {
  directives.push_back(fmt::format("--cpus-per-task={}", job.cpus));
  directives.push_back(fmt::format("--time={}", job.minutes));
  // Sites name their GPUs in many ways, so the user's own request stands alone.
  if (job.gpus > 0 && std::ranges::none_of(job.options, [](const std::string& option) {
        return option.starts_with("--gpus") || option.starts_with("--gres=");
      })) {
    directives.push_back(fmt::format("--gres=gpu:{}", job.gpus));
  }
  // sbatch refuses two ways of asking for memory.
  if (std::ranges::none_of(job.options, [](const std::string& option) {
        return option.starts_with("--mem=") || option.starts_with("--mem-per-");
      })) {
    directives.push_back(fmt::format("--mem-per-cpu={}M", (job.memory_mb + job.cpus - 1) / job.cpus));
  }
  for (const std::string& option : job.options) {
    directives.push_back(needs_no_quotes(option) ? option : '"' + option + '"');
  }
  return fmt::format("#!/bin/bash\n#SBATCH {}\n\ncd {} || exit\n", fmt::join(directives, "\n#SBATCH "),
                     shell_word(job.working_dir));
}

std::string job_command(const SlurmJob& job) {
  std::vector<std::string> words(job.command.size());
  std::ranges::transform(job.command, words.begin(), shell_word);
  return fmt::format(R"({} --threads "${{SLURM_CPUS_PER_TASK:-{}}}")", fmt::join(words, " "), job.cpus);
}

constexpr const char* wait_and_requeue = R"(worker=$!

# On either signal the program saves a checkpoint. USR1 comes two minutes before the time limit.
trap 'signal=USR1; kill -USR1 "$worker"' USR1
trap 'signal=TERM; kill -USR1 "$worker"' TERM
signal=
wait "$worker"
status=$?
while [[ -n $signal ]] && kill -0 "$worker" 2>/dev/null; do
  wait "$worker"
  status=$?
done
if [[ $signal == USR1 ]] && ((status != 0 && ${SLURM_RESTART_COUNT:-0} < 20)); then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
)";

}  // namespace

std::string shell_word(const std::string& text) {
  return needs_no_quotes(text) ? text : "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

void check_sbatch_options(std::span<const std::string> options) {
  const auto is_special = [](unsigned char letter) {
    return std::iscntrl(letter) != 0 || letter == '"' || letter == '\\';
  };
  std::vector<Fault> faults;
  for (const std::string& option : options) {
    if (option.starts_with("--") && option.size() > 2 && std::ranges::none_of(option, is_special)) continue;
    faults.push_back({"--sbatch " + option, "this is not one long option of sbatch",
                      "write it like --sbatch=--partition=long, without line breaks, \" or \\"});
  }
  throw_if_any(std::move(faults));
}

std::string array_job_script(const SlurmJob& job, int jobs, int ranks, const std::string& launcher) {
  std::string launch;
  if (ranks > 1) {
    launch =
        launcher == "srun" ? R"(srun --cpus-per-task="$SLURM_CPUS_PER_TASK" )" : "mpirun --bind-to none ";
  }
  return job_script_head(job, {"--job-name=endorange-simulate", fmt::format("--array=0-{}", jobs - 1),
                               "--output=simulate-%A_%a.log", "--open-mode=append", "--requeue",
                               "--signal=B:USR1@120", fmt::format("--ntasks={}", ranks)}) +
         fmt::format("{}{} --shard \"$SLURM_ARRAY_TASK_ID/{}\" &\n", launch, job_command(job), jobs) +
         wait_and_requeue;
}

std::string report_job_script(const SlurmJob& job) {
  return job_script_head(job, {"--job-name=endorange-report", "--output=report-%j.log",
                               "--kill-on-invalid-dep=yes", "--ntasks=1"}) +
         "exec " + job_command(job) + "\n";
}

}  // namespace endorange
