#include "commands/commands.hpp"
#include "commands/work_options.hpp"
#include "endorange/study/status.hpp"
#include "endorange/study/submit.hpp"

namespace endorange {
namespace {

void add_submit_command(CommandLine& line) {
  auto& request = line.keep<SubmitRequest>();
  CLI::App& command =
      line.add("submit", "Give a study to Slurm: a job array for the fields, then a job for the report",
               "cases/quickstart.toml -o results/quickstart --sbatch=--partition=short",
               [&](const Observer& observer) { return printout(submit_study(request, observer), request); });
  with_case_and_output(command, request.study);
  const auto add_count = [&](const char* name, auto& count, const char* meaning) {
    command.add_option(name, count, meaning)->type_name("N")->check(CLI::Range(1, 100'000).description(""));
  };
  add_count("--jobs", request.jobs, "Jobs in the array; by default one for each run, up to 100");
  add_count("--ranks", request.ranks, "MPI ranks of each job, which share each run's grid");
  add_count("--cpus", request.cpus, "Cores of each rank; by default 8, or its share of a smaller machine");
  add_count("--gpus", request.gpus, "GPUs of each job, with --device cuda; by default 1");
  command.add_option("--launcher", request.launcher, "What starts the ranks")
      ->check(CLI::IsMember({"srun", "mpirun"}))
      ->capture_default_str();
  command.add_option("--sbatch", request.options, "A long option for both jobs; may be repeated")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  command.add_option("--report-sbatch", request.report_options, "The same, for the report job alone")
      ->type_name("OPTION")
      ->allow_extra_args(false);
  command.add_flag("--print", request.print_only, "Print the two scripts, and change nothing");
}

}  // namespace

void add_cluster_commands(CommandLine& line) {
  add_submit_command(line);
  auto& dir = line.keep<std::filesystem::path>();
  line.add("status", "Show which runs are done, running and failed", "results/quickstart",
           [&dir](const Observer& /*unused*/) { return printout(study_status(dir)); })
      .add_option("DIR", dir, "The output folder of run, simulate or submit")
      ->type_name("")
      ->required();
}

}  // namespace endorange
