#include <unistd.h>

#include <cerrno>
#include <iostream>
#include <system_error>

#include "commands/commands.hpp"
#include "endorange/nlos/commands.hpp"
#include "endorange/study/study_links.hpp"

namespace endorange {
namespace {

constexpr const char* registers_help = "The columns of the DW1000's registers, if their names are unusual";

template <class Value>
CLI::Option* add_comma_list(CLI::App& command, const std::string& name, std::vector<Value>& values,
                            const std::string& shown, const std::string& help) {
  return command.add_option(name, values, help)->type_name(shown)->delimiter(',')->allow_extra_args(false);
}

void add_link_input(CLI::App& command, LinkInput& input) {
  command.add_option("TABLE", input.paths, "Tables, DecaRanging logs, or a folder of them")
      ->type_name("")
      ->required();
  command
      .add_option("--file-table", input.file_table,
                  "A table that lists the files, with their labels or groups")
      ->type_name("FILE");
  add_comma_list(command, "--registers", input.radio.registers, "F1,F2,F3,C,N", registers_help);
  command.add_option("--prf-mhz", input.radio.prf_mhz, "The DW1000's pulse rate, 16 or 64")
      ->capture_default_str();
}

void add_training_options(CLI::App& command, ClassifyRequest& request) {
  add_link_input(command, request.input);
  ExperimentSettings& settings = request.settings;
  ClassifierSettings& classifier = settings.classifier;
  command.add_option("--label", request.label.column, "The column that holds the class")
      ->type_name("COL")
      ->required();
  add_comma_list(command, "--nlos", request.label.nlos, "VALUE", "Its values that mean NLOS")->required();
  add_comma_list(command, "--los", request.label.los, "VALUE",
                 "Those that mean LOS, if there is more than one other");
  add_comma_list(command, "--features", settings.features, "A,B",
                 "By default, the radio features that the input gives");
  add_comma_list(command, "--powers", settings.powers, "A,B",
                 "Total and first-path power: all that threshold and dfnn then take");
  add_comma_list(command, "--model", request.models, "NAME",
                 "threshold, dfnn, ftwnb, wnb, nb, gnb, knn, svm, tree, nn, forest, or all");
  command.add_option("--mrmr", classifier.mrmr_features, "Keep this many features, chosen by mRMR")
      ->type_name("N");
  command.add_option("--threshold-db", classifier.threshold_db,
                     "Fix the threshold (the maker's is 10) instead of fitting it");
  add_comma_list(command, "--layers", settings.layers, "N", "The DFNN's hidden layers; 2 by default");
  add_comma_list(command, "--units", settings.units, "N", "In each of them; 50 by default");
  command.add_option("--epochs", classifier.epochs, "Of the DFNN's training")->capture_default_str();
  add_comma_list(command, "--tuning-samples", settings.tuning_samples, "N",
                 "Stop FT-WNB's tuning after so many mistakes");
  command.add_option("--neighbours", classifier.neighbours, "That vote in knn")->capture_default_str();
  command.add_option("--trees", classifier.trees, "In the forest")->capture_default_str();
  command.add_option("--seed", classifier.seed, "Of the folds, the networks and the forest")
      ->capture_default_str();
}

void add_testing_options(CLI::App& command, ClassifyRequest& request) {
  add_training_options(command, request);
  command
      .add_option("--group", request.group_column, "The column of people, positions or rooms to keep whole")
      ->type_name("COL");
  CLI::Option* folds =
      command.add_option("--folds", request.folds, "How many folds to make")->capture_default_str();
  CLI::Option* by_row =
      command.add_flag("--by-row", request.by_row, "Deal rows into folds, even if groups are known");
  command.add_option("--fold-column", request.fold_column, "Test each value of this column in turn")
      ->type_name("COL")
      ->excludes(folds, by_row);
  command.add_option("-o,--output", request.output, "Write a report into this folder")->type_name("DIR");
}

void add_scoring_commands(CommandLine& line, CLI::App& classify) {
  auto& request = line.keep<ClassifyRequest>();
  const auto evaluate = [&request](const Observer& observer) {
    return evaluate_classifiers(request, observer);
  };
  add_testing_options(
      line.add(
          "evaluate", "Score classifiers on links that they were not trained on",
          "links.csv --label class --nlos NLOS --features tp,fpp --model dfnn,ftwnb --group person -o scores",
          evaluate, &classify),
      request);
  CLI::App& experiment =
      line.add("experiment", "Repeat an experiment of the DFNN and FT-WNB papers",
               "ratios links.csv --label class --nlos NLOS -o ratios", evaluate, &classify);
  experiment.add_option("NAME", request.experiment, "groups, ratios, tuning, features or network")
      ->type_name("")
      ->required();
  add_testing_options(experiment, request);
  ExperimentSettings& settings = request.settings;
  add_comma_list(experiment, "--ratios", settings.ratios, "R", "NLOS rows to train on, for each LOS row");
  experiment.add_option("--los-rows", settings.los_rows, "LOS rows to train on, where there is a ratio")
      ->capture_default_str();
  add_comma_list(experiment, "--range-and-rss", settings.range_and_rss, "A,B",
                 "The columns to set against all features");
}

std::string next_standard_input() {
  std::string bytes(std::size_t{1} << 16U, '\0');
  while (true) {
    const ssize_t size = ::read(STDIN_FILENO, bytes.data(), bytes.size());
    if (size >= 0) return bytes.substr(0, size);
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot read standard input");
  }
}

void write_at_once(std::string_view text) {
  if (!(std::cout << text << std::flush)) throw std::runtime_error("cannot write to standard output");
}

void add_predict_links_command(CommandLine& line, CLI::App& classify) {
  auto& request = line.keep<PredictLinksRequest>();
  const auto predict = [&request, &classify](const Observer& observer) {
    for (const CLI::App* level = classify.get_subcommands().front(); level != nullptr;
         level = level->get_parent()) {
      request.json = request.json || level->count("--json") > 0;
    }
    if (request.tables.empty() || request.tables == std::vector<std::filesystem::path>{"-"}) {
      predict_link_stream(request, next_standard_input, write_at_once, observer);
    } else {
      write_at_once(predict_links(request, observer));
    }
    return Printout{};
  };
  CLI::App& command = line.add("predict", "Label links with a saved classifier", "model.json new_links.csv",
                               predict, &classify);
  command.add_option("MODEL", request.model, "From classify train")->type_name("")->required();
  command
      .add_option("TABLE", request.tables,
                  "Tables, logs or a folder; without any, standard input, row by row")
      ->type_name("");
  add_comma_list(command, "--registers", request.registers, "F1,F2,F3,C,N", registers_help);
}

void add_saved_classifier_commands(CommandLine& line, CLI::App& classify) {
  auto& request = line.keep<ClassifyRequest>();
  CLI::App& train = line.add(
      "train", "Train a classifier on all rows, and save it",
      "links.csv --label class --nlos NLOS --model dfnn -o model.json",
      [&request](const Observer& observer) { return train_and_save_classifier(request, observer); },
      &classify);
  add_training_options(train, request);
  train.add_option("-o,--output", request.output, "The model's file")->type_name("MODEL")->required();
  add_predict_links_command(line, classify);

  struct Export {
    std::filesystem::path model;
    std::filesystem::path header;
    std::string prefix = "nlos";
  };
  auto& files = line.keep<Export>();
  CLI::App& command = line.add(
      "export", "Write a saved classifier as a C header for a microcontroller", "model.json -o nlos.h",
      [&files](const Observer& /*observer*/) {
        return export_classifier(files.model, files.header, files.prefix);
      },
      &classify);
  command.add_option("MODEL", files.model, "A dfnn, nn, ftwnb, wnb or nb")->type_name("")->required();
  command.add_option("-o,--output", files.header, "The header")->type_name("FILE")->required();
  command.add_option("--prefix", files.prefix, "Of the header's names")->capture_default_str();
}

void add_link_table_commands(CommandLine& line, CLI::App& classify) {
  struct Tables {
    LinkInput input;
    std::filesystem::path study;
    std::filesystem::path output;
    int draws = 1;
  };
  auto& tables = line.keep<Tables>();
  CLI::App& features = line.add(
      "features", "Turn registers, impulse responses and logs into one table of features",
      "logs --file-table logs/labels.csv -o links.csv",
      [&tables](const Observer& observer) {
        return write_link_features(tables.input, tables.output, observer);
      },
      &classify);
  add_link_input(features, tables.input);
  CLI::App& links = line.add(
      "links", "Write a study's simulated links as a table, labelled clear or obstructed",
      "results/bodies -o links.csv",
      [&tables](const Observer& observer) {
        return write_study_links(tables.study, tables.output, tables.draws, observer);
      },
      &classify);
  links.add_option("DIR", tables.study, "The folder of a simulated study")->type_name("")->required();
  links.add_option("--draws", tables.draws, "Rows for each link, each with noise of its own")
      ->capture_default_str();
  for (CLI::App* command : {&features, &links}) {
    command->add_option("-o,--output", tables.output, "The table to write")->type_name("FILE")->required();
  }
}

}  // namespace

void add_classify_commands(CommandLine& line) {
  CLI::App& classify = line.group("classify", "Tell line-of-sight links from obstructed ones",
                                  "evaluate links.csv --label class --nlos NLOS --features tp,fpp");
  add_scoring_commands(line, classify);
  add_saved_classifier_commands(line, classify);
  add_link_table_commands(line, classify);
}

}  // namespace endorange
