#include "cluster/job_scripts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "cluster/sbatch_options.hpp"

namespace endorange {
namespace {

bool needs_no_quotes(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./=:,@%").find(letter) != std::string_view::npos;
  });
}

/// sbatch reads directives only up to the first command, so no text in a command can become one.
std::string job_script_head(const SlurmJob& job, std::vector<std::string> directives) {
  directives.push_back(fmt::format("--cpus-per-task={}", job.cpus));
  directives.push_back(fmt::format("--time={}", job.minutes));
  if (!asks_for_memory(job.options)) {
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

constexpr const char* define_srun = R"(
# If this was submitted from inside another job, srun would take that job's settings for its own.
unset SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU SLURM_MEM_PER_NODE "${!SLURM_CPU_BIND@}"
srun=(srun --export=ALL --cpus-per-task="$SLURM_CPUS_PER_TASK")
)";

constexpr const char* launch_one_task = R"(
# Only a job step is told when pre-emption's grace time begins.
launch=(${SLURM_JOB_ID:+"${srun[@]}"})
)";

constexpr const char* launch_ranks = R"(
# Sites and MPI libraries differ in how srun joins tasks into one MPI world. One world prints its version once.
launch=(mpirun --bind-to none)
for interface in "" --mpi=pmix --mpi=pmi2; do
  trial=$(timeout 120 "${{srun[@]}}" $interface {} --version 2>/dev/null) || continue
  if (($(grep -c 'endorange [0-9]' <<<"$trial") == 1)); then
    launch=("${{srun[@]}}" $interface)
    break
  fi
done
echo "starting the ranks with: ${{launch[*]}}"
)";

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

# Slurm takes a job that ends within its grace time for a failed one.
was_preempted() { [[ $signal != TERM && $(scontrol show job "$SLURM_JOB_ID") =~ PreemptTime=[0-9] ]]; }
ran_out_of_time() { [[ $signal == USR1 ]] && ((${SLURM_RESTART_COUNT:-0} < 20)); }
if ((status != 0)) && [[ -n $SLURM_JOB_ID ]] && { ran_out_of_time || was_preempted; }; then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
)";

}  // namespace

std::string shell_word(const std::string& text) {
  return needs_no_quotes(text) ? text : "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

std::string array_job_script(const SlurmJob& job, int jobs, int ranks, const std::string& launcher) {
  const std::string launch = ranks == 1           ? launch_one_task
                             : launcher == "srun" ? fmt::format(launch_ranks, shell_word(job.command.front()))
                                                  : std::string("launch=(mpirun --bind-to none)\n");
  return job_script_head(job, {"--job-name=endorange-simulate", fmt::format("--array=0-{}", jobs - 1),
                               "--output=simulate-%A_%a.log", "--open-mode=append", "--requeue",
                               "--signal=B:USR1@120", fmt::format("--ntasks={}", ranks)}) +
         define_srun + launch +
         fmt::format("\"${{launch[@]}}\" {} --shard \"$SLURM_ARRAY_TASK_ID/{}\" &\n", job_command(job),
                     jobs) +
         wait_and_requeue;
}

std::string report_job_script(const SlurmJob& job) {
  return job_script_head(job, {"--job-name=endorange-report", "--output=report-%j.log",
                               "--kill-on-invalid-dep=yes", "--ntasks=1"}) +
         "exec " + job_command(job) + "\n";
}

}  // namespace endorange
