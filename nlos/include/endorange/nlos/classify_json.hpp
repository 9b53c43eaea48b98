#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "endorange/nlos/classifier_report.hpp"

namespace endorange {

/// The scores of a single trial stand at the top level; several stand under "results".
[[nodiscard]] std::string classifier_report_json(const ClassifierReport& report);

struct NamedCount {
  const char* name;
  std::size_t count;
};

/// Tells of a file that was written.
[[nodiscard]] std::string written_file_json(const std::filesystem::path& file,
                                            const std::vector<NamedCount>& counts,
                                            const std::vector<std::string>& features,
                                            const std::vector<Skipped>& skipped);

/// {predictions, skipped}. With `names_files`, each prediction says which file it is from.
[[nodiscard]] std::string predictions_json(const LinkRows& rows, std::span<const double> scores,
                                           bool names_files);

[[nodiscard]] inline const char* link_label(double score) { return score > 0 ? "NLOS" : "LOS"; }

}  // namespace endorange
