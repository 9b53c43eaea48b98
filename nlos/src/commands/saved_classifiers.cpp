#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "commands/classifier_file.hpp"
#include "commands/labelled_links.hpp"
#include "endorange/nlos/classify_checks.hpp"
#include "endorange/nlos/classify_json.hpp"
#include "endorange/support/output_files.hpp"
#include "endorange/support/table.hpp"

namespace endorange {
namespace {

SavedClassifier classifier_to_predict(const PredictLinksRequest& request) {
  SavedClassifier saved = read_classifier_file(request.model);
  if (!request.registers.empty()) saved.radio.registers = request.registers;
  throw_if_any(radio_faults(saved.radio));
  return saved;
}

std::vector<double> finite_link_scores(const SavedClassifier& saved, std::span<const double> values,
                                       const std::filesystem::path& file) {
  std::vector<double> scores = saved.classifier.scores(values);
  if (!std::ranges::all_of(scores, [](double score) { return std::isfinite(score); }))
    throw_damaged_classifier(file, "its numbers overflow");
  return scores;
}

constexpr const char* prediction_header = "line,label,score\n";

std::string prediction_row(std::int64_t line, double score) {
  return fmt::format("{},{},{}\n", line, link_label(score), score);
}

}  // namespace

Printout train_and_save_classifier(const ClassifyRequest& request, const Observer& observer) {
  ExperimentSettings settings = checked_experiment(request);
  if (settings.models.size() > 1) throw InputError("--model", "a file holds one model", "name one");
  std::vector<std::filesystem::path> inputs = request.input.paths;
  inputs.push_back(request.input.file_table);
  check_output_file(request.output, {"classifier"}, inputs, holds_classifier);
  const LabelledLinks data = read_labelled_links(request, settings, observer, false);
  const ClassifierTrial trial =
      plain_trial(settings.models.empty() ? settings.classifier.kind : settings.models.front(), settings);
  const ClassifierModel model = train_classifier(data.links.with_features(trial.features), trial.settings);
  if (const auto notice = constant_features_notice(trial, model.features)) observer.note(*notice);
  write_classifier_file(request.output, model, request.input.radio);
  const std::size_t nlos_rows = data.links.nlos_rows();
  const std::size_t los_rows = data.links.rows() - nlos_rows;
  return {
      fmt::format("Trained the {} on {} LOS and {} NLOS links, and saved it as {}.\nIt takes {}.\n",
                  trial.title, los_rows, nlos_rows, request.output.string(), fmt::join(model.features, ", ")),
      written_file_json(request.output, {{"los_rows", los_rows}, {"nlos_rows", nlos_rows}}, model.features,
                        data.skipped)};
}

std::string predict_links(const PredictLinksRequest& request, const Observer& observer) {
  const SavedClassifier saved = classifier_to_predict(request);
  const std::vector<std::string>& features = saved.model.features;
  const LinkRows rows = LinkReader({request.tables, {}, saved.radio}, features).read({features});
  note_skipped(rows.skipped, observer);
  const std::vector<double> scores = finite_link_scores(saved, rows.values, request.model);
  const bool names_files = request.tables.size() > 1 || std::filesystem::is_directory(request.tables.front());
  if (request.json) return predictions_json(rows, scores, names_files);
  std::string text = fmt::format("{}{}", names_files ? "file," : "", prediction_header);
  for (std::size_t row = 0; row < scores.size(); ++row) {
    if (names_files) text += csv_text(rows.files[rows.places[row].file]) + ",";
    text += prediction_row(rows.places[row].line, scores[row]);
  }
  return text;
}

std::vector<double> score_links(const std::filesystem::path& model, std::span<const double> values,
                                std::size_t width) {
  const SavedClassifier saved = read_classifier_file(model);
  const std::vector<std::string>& features = saved.model.features;
  if (width != features.size()) {
    throw InputError("rows",
                     fmt::format("they have {} columns, and the model takes {}", width, features.size()),
                     fmt::format("give {}, in this order", fmt::join(features, ", ")));
  }
  const auto bad = std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
  if (bad != values.end()) {
    throw InputError(fmt::format("rows[{}]", (bad - values.begin()) / std::ssize(features)),
                     fmt::format("{} is not a finite number", *bad), "leave such rows out");
  }
  return finite_link_scores(saved, values, model);
}

void predict_link_stream(const PredictLinksRequest& request, const std::function<std::string()>& read,
                         const std::function<void(std::string_view)>& write, const Observer& observer) {
  const SavedClassifier saved = classifier_to_predict(request);
  const std::string name = "standard input";
  LinkStream stream(name, saved.model.features, saved.radio);
  std::size_t answered = 0;
  for (bool ended = false; !ended;) {
    const std::string bytes = read();
    ended = bytes.empty();
    const LinkRows rows = stream.read(bytes);
    note_skipped(rows.skipped, observer);
    if (rows.places.empty()) continue;
    const std::vector<double> scores = finite_link_scores(saved, rows.values, request.model);
    std::string text = answered == 0 && !request.json ? prediction_header : "";
    for (std::size_t row = 0; row < scores.size(); ++row) {
      const std::int64_t line = rows.places[row].line;
      text += request.json ? fmt::format("{{\"line\":{},\"label\":\"{}\",\"score\":{}}}\n", line,
                                         link_label(scores[row]), scores[row])
                           : prediction_row(line, scores[row]);
    }
    write(text);
    answered += scores.size();
  }
  if (answered == 0) {
    throw InputError(name, "there was no usable row",
                     fmt::format("give rows with {}", fmt::join(saved.model.features, ", ")));
  }
}

Printout export_classifier(const std::filesystem::path& model, const std::filesystem::path& header,
                           const std::string& prefix) {
  const OutputText output(header, {"C header"}, {model}, "), exported by endorange. C99;");
  const SavedClassifier saved = read_classifier_file(model);
  output.write(c_header(saved.model, prefix));
  return {fmt::format("Wrote {}. {}_classify() takes {}, and returns 1 for NLOS.\n", header.string(), prefix,
                      fmt::join(saved.model.features, ", ")),
          written_file_json(header, {}, saved.model.features, {})};
}

}  // namespace endorange
