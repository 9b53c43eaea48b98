#include <fmt/core.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "endorange/study/fit_stage.hpp"
#include "endorange/study/version.hpp"
#include "endorange/support/errors.hpp"
#include "progress_display.hpp"
#include "results.hpp"

namespace endorange {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "endorange " + program_version());
    app_.footer("Start with: endorange run cases/quickstart.toml -o results/quickstart");
    app_.require_subcommand(0, 1);
    app_.allow_extras();  // So that a mistyped command gets a suggestion.
    add_common_options(app_);
    add_case_commands();
    add_report();
    add_fit();
    add_tissue();
    add_bench();
  }

  /// Returns the exit status, unless the command throws.
  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : exit_bad_input;
    }
    refuse_extras();
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return exit_bad_input;
    }
    if (threads_ > 0) omp_set_num_threads(threads_);
    const Action& action = actions_.at(app_.get_subcommands().front()->get_name());
    const Printout result = action(ProgressDisplay().observer());
    if (!(std::cout << (json_ ? result.json : result.text) << std::flush)) {
      throw std::runtime_error("cannot write to standard output");
    }
    return 0;
  }

 private:
  using Action = std::function<Printout(const Observer&)>;

  void refuse_extras() const {
    if (app_.remaining().empty()) return;
    const std::string word = app_.remaining().front();
    std::vector<std::string> names;
    for (const auto& [name, action] : actions_) names.push_back(name);
    if (word.starts_with('-') || !app_.get_subcommands().empty()) {
      throw InputError(word, "this is not expected here", "put a command's own options after it; see --help");
    }
    throw InputError(word, "unknown command", "did you mean " + nearest_name(word, names) + "? See --help");
  }

  void add_common_options(CLI::App& command) {
    constexpr int max_threads = 4096;
    command.add_option("--threads", threads_, "Threads to use; by default, one for each core")
        ->type_name("N")
        ->check(CLI::Range(1, max_threads).description(""))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    command.add_flag("--json", json_, "Print the result as JSON");
  }

  CLI::App& add(const std::string& name, const std::string& purpose, const std::string& example,
                Action action) {
    CLI::App& command = *app_.add_subcommand(name, purpose);
    command.allow_extras(false);
    command.footer("Example: endorange " + name + " " + example);
    add_common_options(command);
    actions_[name] = std::move(action);
    return command;
  }

  CLI::App& with_overrides(CLI::App& command) {
    command.add_option("--set", study_.overrides, "Change a key of the case; may be repeated")
        ->type_name("TABLE.KEY=VALUE")
        ->allow_extra_args(false);
    return command;
  }
  CLI::App& with_case(CLI::App& command) {
    command.add_option("CASE", study_.case_file, "The case file")->type_name("")->required();
    return with_overrides(command);
  }
  void with_output(CLI::App& command) {
    command.add_option("-o,--output", study_.dir, "The folder for the results")->type_name("DIR")->required();
  }

  void with_stored_study(CLI::App& command) {
    command.add_option("DIR", study_.dir, "The output folder of run or simulate")->type_name("")->required();
    with_overrides(command);
  }

  void add_case_commands() {
    const auto stage = [this](auto call) -> Action {
      return [this, call](const Observer& observer) { return printout(call(study_, observer)); };
    };
    with_output(with_case(add("run", "Run the whole study, or go on with one that stopped",
                              "cases/quickstart.toml -o results/quickstart", stage(run_study))));
    with_case(add("check", "Validate a case; print its grid, accuracy, memory and time",
                  "cases/quickstart.toml --set solver.cell_mm=0.5",
                  [this](const Observer& /*unused*/) { return printout(check_study(study_)); }));
    with_output(with_case(add("simulate", "Simulate the fields only",
                              "cases/layered_chest.toml -o results/layers", stage(simulate_study))));
    with_stored_study(add("estimate", "Estimate the ranges again from stored fields, and report",
                          "results/quickstart --set noise.noise_figure_db=10", stage(estimate_study)));
  }

  void add_report() {
    CLI::App& command = add("report", "Write the report again from stored results, or compare studies",
                            "results/quickstart results/layers -o results/both",
                            [this](const Observer& observer) { return printout(report(observer)); });
    command.add_option("DIR", reported_, "Output folders of run or estimate")->type_name("")->required();
    command.add_option("-o,--output", study_.dir, "The folder for a report that compares them")
        ->type_name("OUT");
    with_overrides(command);
  }

  ReportOutcome report(const Observer& observer) {
    if (!study_.dir.empty()) return compare_studies(reported_, study_, observer);
    if (reported_.size() > 1) {
      throw InputError("report", "a report on several studies needs a folder of its own", "add -o OUT");
    }
    study_.dir = reported_.front();
    return report_study(study_, observer);
  }

  void add_fit() {
    CLI::App& command = add("fit", "Fit nine distributions to a column of a table",
                            "my_errors.csv --column error_mm --absolute --group method -o fits",
                            [this](const Observer& observer) {
                              const FitOutcome outcome = run_fit_stage(fit_);
                              for (const std::string& note : outcome.notes) observer.note(note);
                              return Printout{outcome.text, outcome.json};
                            });
    command.add_option("TABLE", fit_.table, "A CSV file with a header")->type_name("")->required();
    command.add_option("--column", fit_.column, "The column to fit")->required();
    command.add_option("--group", fit_.group_column, "Fit each value of this column by itself");
    command.add_option("-o,--output", fit_.dir, "Write a report into this folder")->type_name("DIR");
    CLI::Option* unit = command.add_option("--unit", fit_.unit_column,
                                           "Rows with the same value in this column depend on each other");
    CLI::Option* dependent =
        command.add_flag("--dependent", fit_.dependent, "The rows depend on each other")->excludes(unit);
    command.add_flag("--independent", fit_.independent, "They do not, even if neighbours are alike")
        ->excludes(unit, dependent);
    command.add_flag("--absolute", fit_.absolute, "Fit the values' magnitudes");
    command.add_option("--family", fit_.families, "Fit only these families")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--resamples", fit_.resamples, "For the p-values; 0 gives none")
        ->capture_default_str();
    command.add_option("--seed", fit_.seed, "Of the resamples")->capture_default_str();
  }

  void add_tissue() {
    CLI::App& command = add("tissue", "Print a tissue's permittivity, conductivity and Debye fit",
                            "muscle --from-ghz 2 --to-ghz 6", [this](const Observer& /*unused*/) {
                              return tissue_.name.empty() ? printout(built_in_tissues())
                                                          : printout(run_tissue_stage(tissue_));
                            });
    command.add_option("NAME", tissue_.name, "Without it, the tissues are listed")->type_name("");
    const auto add_edge = [&](const std::string& name, double& edge_hz, const std::string& help) {
      command
          .add_option_function<double>(
              name, [&edge_hz](double ghz) { edge_hz = ghz * gigahertz; }, help)
          ->default_str(fmt::format("{:g}", edge_hz / gigahertz));
    };
    add_edge("--from-ghz", tissue_.band.low_hz, "Bottom of the band");
    add_edge("--to-ghz", tissue_.band.high_hz, "Top of the band");
    command.add_option("--points", tissue_.points, "Frequencies to print")->capture_default_str();
  }

  void add_bench() {
    CLI::App& command =
        add("bench", "Time the solver on a standard workload", "--workload tissue --steps 400",
            [this](const Observer& /*unused*/) { return printout(run_benchmark(workload_, steps_, size_)); });
    command.add_option("--workload", workload_, "vacuum, tissue, tissue-flat or small")
        ->capture_default_str();
    command.add_option("--steps", steps_, "Time steps")->capture_default_str();
    command.add_option("--size", size_, "Cells on each side, absorbing layers included");
  }

  CLI::App app_{"Simulates a UWB implant in a body and estimates its range.", "endorange"};
  std::map<std::string, Action> actions_;
  int threads_ = 0;
  bool json_ = false;
  StudyRequest study_;
  std::vector<std::filesystem::path> reported_;
  FitRequest fit_;
  TissueRequest tissue_;
  std::string workload_ = "tissue";
  std::int64_t steps_ = 400;
  std::optional<int> size_;
};

}  // namespace
}  // namespace endorange

int main(int argc, char** argv) {
  try {
    return endorange::CommandLine().run(argc, argv);
  } catch (const endorange::InputError& error) {
    std::cerr << error.what() << '\n';
    return endorange::exit_bad_input;
  } catch (const std::bad_alloc&) {
    std::cerr << "endorange: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "endorange: " << error.what() << '\n';
  }
  return endorange::exit_failure;
}
