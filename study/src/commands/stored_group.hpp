#pragma once

#include <filesystem>

#include "endorange/study/output_folder.hpp"
#include "endorange/study/report_stage.hpp"
#include "sweep/run_layout.hpp"

namespace endorange {

/// One group of a folder whose runs are all there.
struct StoredGroup {
  const OutputFolder& folder;
  const CaseFile& study;
  const FileGroup& group;

  [[nodiscard]] std::filesystem::path dir() const { return folder.dir() / group_folder(group.name); }
  /// For the end of a message.
  [[nodiscard]] std::string suffix() const { return group.name.empty() ? "" : " of " + group.name; }

  [[nodiscard]] Estimates estimate(const Observer& observer) const;

  /// Estimates and stores CLEAN's errors with the path that the case did not choose, on the same noise,
  /// `anew` or if they are missing.
  void store_other_path(bool anew) const;

  /// Writes channel.csv and ports/ into this group's place in `staging`, unless that is empty.
  [[nodiscard]] RadioReport radio(const std::filesystem::path& staging = {}) const;

  /// All but the radio's figures. It only reads, so that a report is the same whichever command made it.
  [[nodiscard]] StudyResults results() const;
};

/// Writes channel.csv and ports/ of all groups, unless they are there. Returns each group's figures if it
/// did.
std::vector<RadioReport> store_radio_files(const OutputFolder& folder, const CaseFile& study,
                                           std::span<const FileGroup> groups);

}  // namespace endorange
