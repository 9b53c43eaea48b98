#pragma once

#include "endorange/nlos/commands.hpp"

namespace endorange {

struct LabelledLinks {
  Links links;
  std::string group_column{};  ///< Empty if no groups are known.
  RowGroups groups{};
  RowGroups folds{};  ///< Empty without a fold column.
  std::vector<Skipped> skipped{};
};

/// Fills in the features of `settings` that the user left to the program.
[[nodiscard]] LabelledLinks read_labelled_links(const ClassifyRequest& request, ExperimentSettings& settings,
                                                const Observer& observer, bool needs_groups = true);

void note_skipped(const std::vector<Skipped>& skipped, const Observer& observer);

/// A sentence that names the features that a model left out for being constant, or nothing.
[[nodiscard]] std::optional<std::string> constant_features_notice(const ClassifierTrial& trial,
                                                                  const std::vector<std::string>& used);

}  // namespace endorange
