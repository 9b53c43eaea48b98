// The commands that start from a user's table.

#include "bindings.hpp"
#include "endorange/nlos/commands.hpp"
#include "endorange/study/fit_stage.hpp"
#include "endorange/study/printouts.hpp"
#include "endorange/study/study_links.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

FitRequest fit_request(Call& call) {
  FitRequest request;
  std::optional<bool> dependent;
  call.take("table", request.table).take("column", request.column).take("folder", request.dir);
  call.take("group", request.group_column).take("unit", request.unit_column).take("dependent", dependent);
  call.take("absolute", request.absolute).take("families", request.families);
  call.take("resamples", request.resamples).take("seed", request.seed);
  request.dependent = dependent == true;
  request.independent = dependent == false;
  return request;
}

py::object call_fit_table(Call& call) {
  const FitRequest request = fit_request(call);
  return call.json_of([&](const Observer& observer) { return run_fit_stage(request, observer); });
}

py::object call_fit(Call& call) {
  const FitRequest request = fit_request(call);
  FitRows rows;
  call.take("values", rows.values).take("groups", rows.groups).take("units", rows.units);
  return call.json_of([&](const Observer& observer) { return run_fit_stage(request, rows, observer); });
}

std::vector<std::filesystem::path> link_tables(Call& call) {
  std::vector<std::filesystem::path> tables;
  call.take("tables", tables);
  if (tables.empty()) throw InputError("links", "the list is empty", "give tables, logs or a folder");
  return tables;
}

LinkInput link_input(Call& call) {
  LinkInput input{link_tables(call)};
  call.take("file_table", input.file_table);
  call.take("registers", input.radio.registers).take("prf_mhz", input.radio.prf_mhz);
  return input;
}

ClassifyRequest training_request(Call& call) {
  ClassifyRequest request{link_input(call)};
  ExperimentSettings& settings = request.settings;
  ClassifierSettings& classifier = settings.classifier;
  call.take("label", request.label.column).take("nlos", request.label.nlos).take("los", request.label.los);
  call.take("features", settings.features).take("powers", settings.powers).take("model", request.models);
  call.take("mrmr", classifier.mrmr_features).take("threshold_db", classifier.threshold_db);
  call.take("layers", settings.layers).take("units", settings.units).take("epochs", classifier.epochs);
  call.take("tuning_samples", settings.tuning_samples).take("neighbours", classifier.neighbours);
  call.take("trees", classifier.trees).take("seed", classifier.seed).take("output", request.output);
  return request;
}

py::object call_evaluate_classifiers(Call& call) {
  ClassifyRequest request = training_request(call);
  ExperimentSettings& settings = request.settings;
  call.take("group", request.group_column).take("fold_column", request.fold_column);
  call.take("folds", request.folds).take("by_row", request.by_row).take("experiment", request.experiment);
  call.take("ratios", settings.ratios).take("los_rows", settings.los_rows);
  call.take("range_and_rss", settings.range_and_rss);
  return call.json_of([&](const Observer& observer) { return evaluate_classifiers(request, observer); });
}

py::object call_train_classifier(Call& call) {
  const ClassifyRequest request = training_request(call);
  return call.json_of([&](const Observer& observer) { return train_and_save_classifier(request, observer); });
}

py::object call_predict_links(Call& call) {
  PredictLinksRequest request{.model = {}, .tables = link_tables(call), .json = true};
  call.take("model", request.model).take("registers", request.registers);
  return call.json_of([&](const Observer& observer) {
    return Printout{{}, predict_links(request, observer)};
  });
}

py::object call_score_links(Call& call) {
  std::filesystem::path model;
  std::vector<double> values;
  std::size_t width = 0;
  call.take("model", model).take("values", values).take("width", width);
  std::vector<double> scores;
  call.run([&](const Observer& /*unused*/) { scores = score_links(model, values, width); });
  return numpy_array(scores);
}

py::object call_export_classifier(Call& call) {
  std::filesystem::path model;
  std::filesystem::path header;
  std::string prefix;
  call.take("model", model).take("output", header).take("prefix", prefix);
  return call.json_of([&](const Observer& /*unused*/) { return export_classifier(model, header, prefix); });
}

py::object call_link_features(Call& call) {
  const LinkInput input = link_input(call);
  std::filesystem::path table;
  call.take("output", table);
  return call.json_of([&](const Observer& observer) { return write_link_features(input, table, observer); });
}

py::object call_study_links(Call& call) {
  std::filesystem::path dir;
  std::filesystem::path table;
  int draws = 0;
  call.take("folder", dir).take("output", table).take("draws", draws);
  return call.json_of(
      [&](const Observer& observer) { return write_study_links(dir, table, draws, observer); });
}

}  // namespace

void bind_tables(py::module_& module) {
  bind_call(module, "fit", call_fit);
  bind_call(module, "fit_table", call_fit_table);
  bind_call(module, "evaluate_classifiers", call_evaluate_classifiers);
  bind_call(module, "train_classifier", call_train_classifier);
  bind_call(module, "predict_links", call_predict_links);
  bind_call(module, "score_links", call_score_links);
  bind_call(module, "export_classifier", call_export_classifier);
  bind_call(module, "link_features", call_link_features);
  bind_call(module, "study_links", call_study_links);
}

}  // namespace endorange
