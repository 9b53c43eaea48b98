#include "endorange/nlos/classify_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "endorange/support/table_cells.hpp"

namespace endorange {
namespace {

void check_option_range(const char* option, double value, double least, double most,
                        std::vector<Fault>& faults) {
  if (value >= least && value <= most) return;
  faults.push_back(
      {option, fmt::format("{} is out of range", value), fmt::format("give {} to {}", least, most)});
}

void check_classifier_numbers(const ClassifyRequest& request, std::vector<Fault>& faults) {
  constexpr double million = 1e6;
  const ExperimentSettings& settings = request.settings;
  const ClassifierSettings& classifier = settings.classifier;
  const auto check_all = [&](const char* option, const auto& values, double least, double most) {
    for (const auto value : values) check_option_range(option, value, least, most, faults);
  };
  check_option_range("--folds", request.folds, 2, max_folds, faults);
  check_option_range("--mrmr", classifier.mrmr_features, 0, million, faults);
  check_option_range("--threshold-db", classifier.threshold_db.value_or(0), -million, million, faults);
  check_option_range("--epochs", classifier.epochs, 1, million, faults);
  check_option_range("--neighbours", classifier.neighbours, 1, 1000, faults);
  check_option_range("--trees", classifier.trees, 1, 10'000, faults);
  check_option_range("--los-rows", static_cast<double>(settings.los_rows), 1, 1000 * million, faults);
  check_all("--layers", settings.layers, 1, max_hidden_layers);
  check_all("--units", settings.units, 1, max_hidden_units);
  check_all("--tuning-samples", settings.tuning_samples, 0, 1000 * million);
  check_all("--ratios", settings.ratios, 0.001, 1000);
}

void check_feature_list(const char* option, const std::vector<std::string>& names, const std::string& label,
                        std::vector<Fault>& faults) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (name_key(name).empty()) {
      faults.push_back({option, "a name is empty", "give column names, parted by commas"});
    } else if (name_key(name) == name_key(label)) {
      faults.push_back(
          {option, shown_cell(name) + " is the label, which a classifier must not see", "leave it out"});
    } else if (!seen.insert(name).second) {
      faults.push_back({option, shown_cell(name) + " is given twice", "give it once"});
    }
  }
}

std::vector<ClassifierKind> named_classifiers(const std::vector<std::string>& names,
                                              std::vector<Fault>& faults) {
  std::vector<ClassifierKind> kinds;
  const auto add = [&](std::string_view name) {
    try {
      const ClassifierKind kind = classifier_named(name, "--model");
      if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
    } catch (const InputError& error) {
      faults.push_back(error.faults().front());
    }
  };
  for (const std::string& name : names) {
    if (name_key(name) == "all") {
      std::ranges::for_each(classifier_names, add);
    } else {
      add(name);
    }
  }
  return kinds;
}

/// Outside the experiment that varies it, an option takes one value, which goes to the classifier.
template <class Target>
void take_single_value(const char* option, const std::vector<int>& values, bool is_varied, Target& target,
                       std::vector<Fault>& faults) {
  if (is_varied || values.empty()) return;
  target = values.front();
  if (values.size() > 1)
    faults.push_back({option, "only the experiment that varies this takes several values", "give one"});
}

}  // namespace

std::vector<Fault> radio_faults(const RadioSettings& radio) {
  std::vector<Fault> faults;
  if (!radio.registers.empty() && radio.registers.size() != 5) {
    faults.push_back({"--registers", fmt::format("{} columns are named", radio.registers.size()),
                      "name five: the three first-path amplitudes, the CIR power and the preamble count"});
  }
  if (radio.prf_mhz != 16 && radio.prf_mhz != 64) {
    faults.push_back(
        {"--prf-mhz", fmt::format("a DW1000 has no PRF of {} MHz", radio.prf_mhz), "give 16 or 64"});
  }
  return faults;
}

ExperimentSettings checked_experiment(const ClassifyRequest& request) {
  std::vector<Fault> faults = radio_faults(request.input.radio);
  ExperimentSettings settings = request.settings;
  const auto* found = std::ranges::find(experiment_names, name_key(request.experiment));
  if (found == experiment_names.end()) {
    faults.push_back(
        {"NAME", shown_cell(request.experiment) + " is no experiment",
         fmt::format("give one of {}", fmt::join(std::span(experiment_names).subspan(1), ", "))});
  } else {
    settings.experiment = static_cast<Experiment>(found - experiment_names.begin());
  }
  const Experiment experiment = settings.experiment;
  settings.models = named_classifiers(request.models, faults);
  check_classifier_numbers(request, faults);
  take_single_value("--layers", settings.layers, experiment == Experiment::network,
                    settings.classifier.layers, faults);
  take_single_value("--units", settings.units, experiment == Experiment::network, settings.classifier.units,
                    faults);
  take_single_value("--tuning-samples", settings.tuning_samples, experiment == Experiment::tuning,
                    settings.classifier.tuning_samples, faults);
  check_feature_list("--features", settings.features, request.label.column, faults);
  check_feature_list("--powers", settings.powers, request.label.column, faults);
  check_feature_list("--range-and-rss", settings.range_and_rss, request.label.column, faults);
  const auto refuse_if = [&](bool wrong, const char* option, const char* problem, const char* remedy) {
    if (wrong) faults.push_back({option, problem, remedy});
  };
  refuse_if(name_key(request.label.column).empty(), "--label", "the name is empty",
            "give a name from the header");
  refuse_if(request.label.nlos.empty(), "--nlos", "no value is given", "give the label of NLOS rows");
  refuse_if(!settings.powers.empty() && settings.powers.size() != 2, "--powers", "this takes two columns",
            "name the total and the first-path power");
  refuse_if(
      !settings.ratios.empty() && (experiment == Experiment::groups || experiment == Experiment::network),
      "--ratios", "this experiment trains on all rows", "leave it out");
  refuse_if(!settings.range_and_rss.empty() && experiment != Experiment::features, "--range-and-rss",
            "only the experiment on features uses this", "leave it out");
  refuse_if(experiment == Experiment::groups && (request.by_row || !request.fold_column.empty()), "groups",
            "this experiment has no folds", "name the groups with --group");
  const bool has_one_model = experiment == Experiment::network || experiment == Experiment::tuning;
  refuse_if(has_one_model && !settings.models.empty(), "--model", "this experiment is on one model",
            "leave it out");
  throw_if_any(std::move(faults));
  return settings;
}

}  // namespace endorange
