#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "endorange/nlos/experiments.hpp"
#include "endorange/nlos/link_reader.hpp"
#include "endorange/report/printout.hpp"
#include "endorange/support/observer.hpp"

// The commands of `endorange classify`. All throw InputError, with a line or an option as the place, and tell
// the observer of all that they skip.

namespace endorange {

/// What `evaluate`, `experiment` and `train` are told.
struct ClassifyRequest {
  LinkInput input{};
  LabelValues label{};
  std::string experiment{experiment_names.front()};
  std::vector<std::string> models{};  ///< By name, or "all".
  ExperimentSettings settings{};  ///< But for the two above. Without features, the radio features on offer.
  std::string group_column{};     ///< Without it, one with a usual name, or else the files.
  std::string fold_column{};
  int folds = 5;
  bool by_row = false;             ///< Deal rows into folds, even if groups are known.
  std::filesystem::path output{};  ///< The report's folder, if one is wanted, or the model's file.
};

[[nodiscard]] Printout evaluate_classifiers(const ClassifyRequest& request, const Observer& observer);
[[nodiscard]] Printout train_and_save_classifier(const ClassifyRequest& request, const Observer& observer);

struct PredictLinksRequest {
  std::filesystem::path model;
  std::vector<std::filesystem::path> tables{};
  std::vector<std::string> registers{};  ///< Without them, those of the training table.
  bool json = false;
};

/// A label and a score for each row of the tables, as CSV or JSON.
[[nodiscard]] std::string predict_links(const PredictLinksRequest& request, const Observer& observer);

/// A score, above zero for NLOS, for each row of `values`: the model's `width` features, row after row.
[[nodiscard]] std::vector<double> score_links(const std::filesystem::path& model,
                                              std::span<const double> values, std::size_t width);

/// Like predict_links, for a table that is still being written, with a JSON object on each line. `read` waits
/// for some bytes, and gives none at the end; `write` gets the answers to all whole lines before it is asked
/// again.
void predict_link_stream(const PredictLinksRequest& request, const std::function<std::string()>& read,
                         const std::function<void(std::string_view)>& write, const Observer& observer);

[[nodiscard]] Printout export_classifier(const std::filesystem::path& model,
                                         const std::filesystem::path& header, const std::string& prefix);

/// One clean table of all the input's rows, with their radio features.
[[nodiscard]] Printout write_link_features(const LinkInput& input, const std::filesystem::path& table,
                                           const Observer& observer);

}  // namespace endorange
