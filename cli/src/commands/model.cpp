#include "commands/commands.hpp"
#include "commands/work_options.hpp"
#include "endorange/study/position_stage.hpp"

namespace endorange {
namespace {

void add_gate_option(CLI::App& command, std::vector<double>& gate_ns) {
  command
      .add_option("--gate-ns", gate_ns,
                  "For measured files: keep a WIDTH around each channel's strongest arrival, or START STOP")
      ->type_name("NS")
      ->expected(1, 2);
}

void add_train_command(CommandLine& line) {
  auto& train = line.keep<TrainRequest>();
  CLI::App& command =
      line.add("train", "Train an estimator on a case, a finished study or a table of measured files",
               "cases/population_layered.toml -o chest.model",
               [&train](const Observer& observer) { return train_and_print(train, observer); });
  with_case(command, train.study.case_file, train.study.overrides);
  add_device_option(command, train.study.work.device);
  command.add_option("-o,--output", train.model_file, "The file for the model")
      ->type_name("MODEL")
      ->required();
  command.add_option("--runs", train.study.dir, "Keep the fields in this folder, and reuse those there")
      ->type_name("DIR");
  const auto choose = [&train](const std::string& name) { train.estimator = estimator_named(name); };
  command
      .add_option_function<std::string>("--estimator", choose,
                                        "Left out: the case's, if it has only one, or else gp")
      ->check(CLI::IsMember(std::vector<std::string>(estimator_names.begin(), estimator_names.end())));
  command
      .add_option("--band-ghz", train.band_ghz,
                  "For measured files: the band's ends; left out, the whole sweep")
      ->type_name("GHZ")
      ->expected(2);
  command
      .add_option("--channels", train.channels, "For measured files: how many channels one measurement has")
      ->type_name("N")
      ->check(CLI::PositiveNumber);
  add_gate_option(command, train.gate_ns);
}

void add_predict_command(CommandLine& line) {
  auto& predict = line.keep<PredictRequest>();
  CLI::App& command =
      line.add("predict", "Give an implant's depth or position, from a model and measurements",
               "chest.model run.h5 --json", [&predict](const Observer& observer) {
                 if (const auto positions = predict_positions(predict)) return *positions;
                 return printout(predict_depths(predict, observer), !predict.list.empty());
               });
  command.add_option("MODEL", predict.model_file, "A file that train wrote")->type_name("")->required();
  command
      .add_option("FILE", predict.files,
                  "Run files; or Touchstone files or instruments' tables, in the receivers' order")
      ->type_name("");
  command
      .add_option("--list", predict.list, "In place of FILE: a table of files, with depth_mm to score them")
      ->type_name("TABLE");
  command
      .add_option("--calibration", predict.calibration,
                  "For measured files: a table of such files at known depths")
      ->type_name("TABLE");
  add_gate_option(command, predict.gate_ns);
  command.add_flag("--track", predict.is_track,
                   "With a model of position: smooth the files' fixes as a sequence");
  command.add_option("-o,--output", predict.dir, "Write a report into this folder")->type_name("DIR");
}

}  // namespace

void add_model_commands(CommandLine& line) {
  add_train_command(line);
  add_predict_command(line);
}

}  // namespace endorange
