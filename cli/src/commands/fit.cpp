#include "commands/commands.hpp"
#include "endorange/study/fit_stage.hpp"

namespace endorange {

void add_fit_command(CommandLine& line) {
  auto& fit = line.keep<FitRequest>();
  CLI::App& command = line.add("fit", "Fit nine distributions to a column of a table",
                               "my_errors.csv --column error_mm --absolute --group method -o fits",
                               [&fit](const Observer& observer) { return run_fit_stage(fit, observer); });
  command.add_option("TABLE", fit.table, "A CSV file with a header")->type_name("")->required();
  command.add_option("--column", fit.column, "The column to fit")->required();
  command.add_option("--group", fit.group_column, "Fit each value of this column by itself");
  command.add_option("-o,--output", fit.dir, "Write a report into this folder")->type_name("DIR");
  CLI::Option* unit = command.add_option("--unit", fit.unit_column,
                                         "Rows with the same value in this column depend on each other");
  CLI::Option* dependent =
      command.add_flag("--dependent", fit.dependent, "The rows depend on each other")->excludes(unit);
  command.add_flag("--independent", fit.independent, "They do not, even if neighbours are alike")
      ->excludes(unit, dependent);
  command.add_flag("--absolute", fit.absolute, "Fit the values' magnitudes");
  command.add_option("--family", fit.families, "Fit only these families")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--resamples", fit.resamples, "For the p-values; 0 gives none")->capture_default_str();
  command.add_option("--seed", fit.seed, "Of the resamples")->capture_default_str();
}

}  // namespace endorange
