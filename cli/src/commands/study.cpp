#include "commands/commands.hpp"
#include "commands/work_options.hpp"
#include "endorange/study/stages.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/launch.hpp"

namespace endorange {
namespace {

Printout report_on(const std::vector<std::filesystem::path>& folders, StudyRequest study,
                   const Observer& observer) {
  if (!study.dir.empty()) return compare_studies(folders, study, observer);
  if (folders.size() > 1) {
    throw InputError("report", "a report on several studies needs a folder of its own", "add -o OUT");
  }
  study.dir = folders.front();
  return report_study(study, observer);
}

CLI::App& with_work_options(CLI::App& command, StudyRequest& study) {
  const auto choose = [&study](const std::string& name) {
    if (name == "grid") require_one_mpi_world("--ranks-share grid");
    if (name != "auto") study.work.ranks_share = name == "runs" ? RanksShare::runs : RanksShare::grid;
  };
  with_case_and_output(command, study)
      .add_option_function<std::string>("--ranks-share", choose, "What MPI ranks divide among themselves")
      ->check(CLI::IsMember({"auto", "runs", "grid"}));
  return command;
}

void add_report_command(CommandLine& line, StudyRequest& study) {
  auto& folders = line.keep<std::vector<std::filesystem::path>>();
  CLI::App& command = line.add("report", "Write the report again from stored results, or compare studies",
                               "results/quickstart results/layers -o results/both",
                               [&](const Observer& observer) { return report_on(folders, study, observer); });
  command.add_option("DIR", folders, "Output folders of run or estimate")->type_name("")->required();
  command.add_option("-o,--output", study.dir, "The folder for a report that compares them")
      ->type_name("OUT");
  with_overrides(command, study.overrides);
}

}  // namespace

void add_study_commands(CommandLine& line) {
  auto& study = line.keep<StudyRequest>();
  const auto stage = [&study](auto call) -> CommandLine::Action {
    return [&study, call](const Observer& observer) { return call(study, observer); };
  };
  const auto simulate = [](const StudyRequest& request, const Observer& observer) {
    return printout(simulate_study(request, observer));
  };
  with_work_options(line.add("run", "Run the whole study, or go on with one that stopped",
                             "cases/quickstart.toml -o results/quickstart", stage(run_study)),
                    study);
  with_work_options(line.add("simulate", "Simulate the fields only",
                             "cases/layered_chest.toml -o results/layers", stage(simulate)),
                    study)
      .add_option_function<std::string>(
          "--shard", [&study](const std::string& text) { study.work.shard = parse_shard(text); },
          "Make only every N-th run, from the I-th; other workers make the rest")
      ->type_name("I/N");
  CLI::App& estimate = line.add("estimate", "Estimate the ranges again from stored fields, and report",
                                "results/quickstart --set noise.noise_figure_db=10", stage(estimate_study));
  estimate.add_option("DIR", study.dir, "The output folder of run or simulate")->type_name("")->required();
  with_overrides(estimate, study.overrides);
  add_report_command(line, study);
}

}  // namespace endorange
