#include "endorange/study/submit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "cluster/job_scripts.hpp"
#include "cluster/sbatch_options.hpp"
#include "commands/simulate.hpp"
#include "endorange/simulation/device_choice.hpp"
#include "endorange/simulation/machine_memory.hpp"
#include "endorange/solver/devices.hpp"
#include "endorange/solver/simulation.hpp"
#include "endorange/support/files.hpp"

namespace endorange {
namespace {

/// The trial behind `check` is rough, and other nodes may be slower. A job that runs out of time is queued
/// again.
std::int64_t minutes_to_ask(double expected_s) {
  constexpr double margin = 2;
  constexpr double start_and_stop_min = 10;
  constexpr double longest_min = 24 * 60;
  return std::llround(std::min(start_and_stop_min + std::ceil(margin * expected_s / 60), longest_min));
}

std::int64_t megabytes_to_ask(double expected_bytes) {
  constexpr double margin = 1.25;
  constexpr double program_and_body_mb = 500;
  return std::llround(program_and_body_mb + margin * expected_bytes / 1e6);
}

/// The machine that submits seldom has a GPU, and the CPU's time is a safe limit.
StudyRequest on_this_cpu(StudyRequest study) {
  study.work.device = "cpu";
  return study;
}

/// What `check` gives with a job's threads, as far as this machine has them.
CheckOutcome check_for_jobs(const StudyRequest& study, int cpus) {
  const int threads = omp_get_max_threads();
  omp_set_num_threads(std::min(threads, cpus));
  CheckOutcome check = check_study(study);
  omp_set_num_threads(threads);
  return check;
}

/// Submitted jobs read the folder's copy of the case, so that the original may change while they wait.
std::vector<std::string> simulate_command(const SubmitRequest& request, const std::filesystem::path& program,
                                          const std::filesystem::path& dir, const CaseFile& case_file) {
  const StudyRequest& study = request.study;
  std::vector<std::string> words{
      program, "simulate",
      request.print_only ? absolute(study.case_file) : OutputFolder(dir, {}).case_path(case_file), "-o", dir};
  if (request.print_only) {
    for (const std::string& assignment : study.overrides) words.push_back("--set=" + assignment);
  }
  words.insert(words.end(), {"--checkpoint-interval", fmt::to_string(study.work.checkpoint_interval_s)});
  if (request.ranks > 1) words.insert(words.end(), {"--ranks-share", "grid"});
  if (study.work.device != "cpu") words.insert(words.end(), {"--device", study.work.device});
  return words;
}

int gpus_of_job(const SubmitRequest& request) {
  return request.study.work.device == "cpu" ? 0 : request.gpus.value_or(1);
}

/// A machine with few cores may be the whole cluster, so there all ranks together must fit.
int default_cpus(int ranks) {
  constexpr int most = 8;
  return omp_get_max_threads() > most ? most : std::max(1, omp_get_max_threads() / ranks);
}

SubmitOutcome plan_jobs(const SubmitRequest& request, const SbatchOptions& options,
                        const PlannedStudy& study) {
  constexpr std::size_t most_default_jobs = 100;
  SubmitOutcome outcome;
  outcome.cpus = request.cpus.value_or(default_cpus(request.ranks));
  const CheckOutcome check = check_for_jobs(on_this_cpu(request.study), outcome.cpus);
  const bool has_grids = study.demands().has_grids;
  const std::size_t default_jobs = has_grids ? most_default_jobs : 1;
  const std::size_t at_once = std::max(gpus_of_job(request), 1);
  outcome.jobs = options.array_jobs.value_or(static_cast<int>(
      std::min((study.files().size() + at_once - 1) / at_once, request.jobs ? *request.jobs : default_jobs)));
  const auto runs = static_cast<double>(check.runs);
  outcome.minutes = minutes_to_ask(std::ceil(runs / outcome.jobs) * check.longest_run_s / request.ranks);
  const double share = has_grids ? rank_memory_share(check.plan.grid_shape[2], request.ranks) : 1;
  // Of all points, and not of check's sample: a job that exceeds it is killed.
  outcome.memory_mb = megabytes_to_ask(share * static_cast<double>(at_once) *
                                       static_cast<double>(study.demands().memory_bytes));

  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  const std::filesystem::path dir = absolute(request.study.dir);
  SlurmJob job{.command = simulate_command(request, program, dir, study.case_file()),
               .working_dir = request.print_only ? std::filesystem::current_path() : dir,
               .cpus = outcome.cpus,
               .minutes = outcome.minutes,
               .memory_mb = outcome.memory_mb,
               .options = options.array};
  outcome.simulate_script = array_job_script(job, outcome.jobs, request.ranks, request.launcher);

  // The estimators hold a spectrum for each receiver of each run, and the networks' normal equations.
  constexpr double bytes_per_receiver = 20e3;
  constexpr double seconds_per_receiver = 0.02;
  const double receivers = runs * static_cast<double>(check.receivers);
  job.command = {program, "report", dir};
  job.options = options.report;
  job.minutes = minutes_to_ask(1500 + seconds_per_receiver * receivers);
  job.memory_mb = megabytes_to_ask(1.2e9 + bytes_per_receiver * receivers);
  outcome.report_script = report_job_script(job);
  return outcome;
}

/// Returns the job's number. The logs go beside the script, and sbatch's own messages to standard error.
/// The script has the options too, but only on the command line do they override exported variables.
std::string give_to_sbatch(const std::filesystem::path& script, std::vector<std::string> options,
                           const char* flag) {
  std::vector<std::string> withheld = variables_to_withhold();
  std::ranges::transform(withheld, withheld.begin(), shell_word);
  std::ranges::transform(options, options.begin(), shell_word);
  const std::string command = fmt::format(
      "cd {} && exec env -u {} sbatch --parsable {} {}", shell_word(absolute(script).parent_path()),
      fmt::join(withheld, " -u "), fmt::join(options, " "), script.filename().string());
  std::FILE* pipe = ::popen(command.c_str(), "re");
  std::array<char, 256> line{};
  std::string last;
  while (pipe != nullptr && std::fgets(line.data(), line.size(), pipe) != nullptr) last = line.data();
  std::string number = last.substr(0, last.find_first_not_of("0123456789"));  // Then ";CLUSTER" may follow.
  if (pipe == nullptr || ::pclose(pipe) != 0 || number.empty()) {
    throw std::runtime_error(fmt::format(
        "sbatch did not accept {}\n  fix: run this on a Slurm login node, and give what the site needs "
        "with {}=--partition=NAME and the like",
        script.string(), flag));
  }
  return number;
}

}  // namespace

SubmitOutcome submit_study(const SubmitRequest& request, const Observer& observer) {
  SbatchOptions options = deal_sbatch_options(request.options, request.report_options, gpus_of_job(request));
  if (request.jobs && options.array_jobs && request.jobs != options.array_jobs) {
    throw InputError(fmt::format("--jobs {}", *request.jobs),
                     fmt::format("--sbatch=--array asks for {} jobs", *options.array_jobs),
                     "give only one of them");
  }
  check_device_choice(request.study.work.device);
  if (const std::string& device = request.study.work.device; device.find(':') != std::string::npos)
    throw InputError("--device " + device, "Slurm chooses and numbers a job's GPUs", "use --device cuda");
  if (request.gpus && request.study.work.device == "cpu") {
    throw InputError(fmt::format("--gpus {}", *request.gpus), "the jobs would not use them",
                     "add --device cuda");
  }
  if (request.study.work.device != "cpu" && request.ranks > 1) {
    refuse_shared_gpu_grid(fmt::format("--ranks {}", request.ranks));
  }
  if (request.ranks > 1 && !Ranks::has_mpi()) {
    throw InputError(fmt::format("--ranks {}", request.ranks), "this program was built without MPI",
                     "leave it out, or build with -DENDORANGE_MPI=ON");
  }
  const std::string dir = weakly_canonical(absolute(request.study.dir));
  if (!request.print_only && dir.find_first_of("%\\") != std::string::npos) {
    throw InputError("-o " + dir, "Slurm takes % and \\ in the path of a job's log for patterns",
                     "give a folder whose path has neither, or use --print and submit from elsewhere");
  }
  lift_memory_limit();  // The jobs run on other machines, and check their own.
  const PlannedStudy study(on_this_cpu(request.study), PlannedStudy::Purpose::ranging);
  SubmitOutcome outcome = plan_jobs(request, options, study);
  if (request.print_only) return outcome;

  check_gnuplot();
  OutputFolder folder(request.study.dir, observer);
  folder.check_names(study.files(), Stage::report);
  folder.files().check(output_kind::jobs, {"jobs/simulate.sh", "jobs/report.sh"});
  study.prepare(folder);
  folder.files().write(output_kind::jobs, "jobs/simulate.sh", outcome.simulate_script);
  folder.files().write(output_kind::jobs, "jobs/report.sh", outcome.report_script);
  const std::filesystem::path jobs = folder.dir() / "jobs";
  outcome.simulate_job = give_to_sbatch(jobs / "simulate.sh", options.array, "--sbatch");
  observer.note("the job array is " + outcome.simulate_job);
  options.report.push_back("--dependency=afterok:" + outcome.simulate_job);
  outcome.report_job = give_to_sbatch(jobs / "report.sh", options.report, "--report-sbatch");
  return outcome;
}

}  // namespace endorange
