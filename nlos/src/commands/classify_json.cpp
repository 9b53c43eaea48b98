#include "endorange/nlos/classify_json.hpp"

#include <fmt/format.h>

#include "endorange/report/fits_json.hpp"

namespace endorange {
namespace {

using ClassifyJson = nlohmann::ordered_json;

ClassifyJson measure_or_null(std::optional<double> value) {
  return value ? ClassifyJson(*value) : ClassifyJson();
}

ClassifyJson measures_json(const Confusion& counts, const std::optional<RocCurve>& roc,
                           std::optional<double> ratio) {
  ClassifyJson json;
  json["accuracy"] = counts.accuracy(ratio);
  json["balanced_accuracy"] = measure_or_null(counts.balanced_accuracy());
  json["nlos_recall"] = measure_or_null(counts.nlos_recall());
  json["auc"] = measure_or_null(roc ? std::optional(roc->area) : std::nullopt);
  json["los_recall"] = measure_or_null(counts.los_recall());
  json["precision"] = measure_or_null(counts.precision(ratio));
  json["majority_accuracy"] = counts.majority_accuracy(ratio);
  json["confusion"] = {{"true_los", counts.true_los},
                       {"false_nlos", counts.false_nlos},
                       {"false_los", counts.false_los},
                       {"true_nlos", counts.true_nlos}};
  return json;
}

ClassifyJson trial_json(const TrialScore& score) {
  ClassifyJson json;
  json["model"] = name_of(score.trial.settings.kind);
  json["title"] = score.trial.title;
  if (!score.trial.condition.empty()) json["condition"] = score.trial.condition;
  if (score.ratio()) json["ratio"] = *score.ratio();
  json.update(measures_json(score.confusion, score.roc, score.ratio()));
  json["train_s"] = score.train_s;
  json["predict_s_per_row"] = score.predict_s_per_row;
  for (const SplitScore& split : score.splits) {
    ClassifyJson entry;
    entry["name"] = split.name;
    entry["training_rows"] = split.training_rows;
    entry["features"] = split.features;
    entry.update(measures_json(split.confusion, split.roc, score.ratio()));
    json["splits"].push_back(std::move(entry));
  }
  json["roc"] = score.roc ? ClassifyJson(score.roc->nlos_recall) : ClassifyJson();
  return json;
}

ClassifyJson skipped_json(const std::vector<Skipped>& skipped) {
  ClassifyJson json = ClassifyJson::array();
  for (const Skipped& kind : skipped) {
    ClassifyJson entry;
    entry[kind.whole_files() ? "files" : "lines"] = kind.count;
    entry["reason"] = kind.reason;
    for (const Skipped::Run& run : kind.runs) entry["places"].push_back(run.place());
    json.push_back(std::move(entry));
  }
  return json;
}

std::string one_line_json(const ClassifyJson& json) {
  return json.dump(-1, ' ', false, ClassifyJson::error_handler_t::replace);
}

}  // namespace

std::string classifier_report_json(const ClassifierReport& report) {
  ClassifyJson json = summary_head_json();
  if (report.experiment == Experiment::evaluation && report.scores.size() == 1) {
    json.update(trial_json(report.scores.front()));
  } else {
    json["experiment"] = experiment_names.at(static_cast<std::size_t>(report.experiment));
    for (const TrialScore& score : report.scores) json["results"].push_back(trial_json(score));
  }
  json["n"] = report.los_rows + report.nlos_rows;
  json["los_rows"] = report.los_rows;
  json["nlos_rows"] = report.nlos_rows;
  json["group_column"] = report.group_column.empty() ? ClassifyJson() : ClassifyJson(report.group_column);
  json["by_group"] = !report.group_column.empty() && report.divided_groups == 0;
  json["notices"] = notice_sentences(report);
  json["skipped"] = skipped_json(report.skipped);
  return one_line_json(json) + "\n";
}

std::string written_file_json(const std::filesystem::path& file, const std::vector<NamedCount>& counts,
                              const std::vector<std::string>& features, const std::vector<Skipped>& skipped) {
  ClassifyJson json;
  json["file"] = file.string();
  for (const NamedCount& each : counts) json[each.name] = each.count;
  json["features"] = features;
  json["skipped"] = skipped_json(skipped);
  return one_line_json(json) + "\n";
}

std::string predictions_json(const LinkRows& rows, std::span<const double> scores, bool names_files) {
  std::vector<std::string> files;
  files.reserve(rows.files.size());
  for (const std::string& file : rows.files)
    files.push_back(names_files ? "\"file\":" + one_line_json(file) + "," : "");
  // Written as text: a tree of millions of objects would take many times the memory.
  std::string text = "{\"predictions\":[";
  for (std::size_t row = 0; row < scores.size(); ++row) {
    text += fmt::format(R"({}{{{}"line":{},"label":"{}","score":{}}})", row > 0 ? "," : "",
                        files[rows.places[row].file], rows.places[row].line, link_label(scores[row]),
                        scores[row]);
  }
  return text + "],\"skipped\":" + one_line_json(skipped_json(rows.skipped)) + "}\n";
}

}  // namespace endorange
