#pragma once

// Keeping runs/ and population/ to the files of one case, without deleting any.

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/study/run_plan.hpp"
#include "endorange/support/observer.hpp"

namespace endorange {

/// Reads all of a run file or block. Throws DamagedRun unless it is whole.
[[nodiscard]] std::string stored_fingerprint(const std::filesystem::path& file, bool is_block);

[[nodiscard]] std::optional<std::string> fingerprint_if_whole(const std::filesystem::path& file,
                                                              bool is_block);

/// A file that does not belong where it is.
struct StrayFile {
  std::filesystem::path file;
  std::string wanted;  ///< The fingerprint that a file of this name should have, if any.
};

/// Those of `files` that are there, but damaged or of another case.
[[nodiscard]] std::vector<StrayFile> wrong_files(const std::filesystem::path& dir, const RunPlan& files);

/// The whole run files that `files` does not name.
[[nodiscard]] std::vector<StrayFile> unplanned_files(const std::filesystem::path& dir, const RunPlan& files);

/// Moves them to superseded/runs/, unless another worker has put them right meanwhile.
void supersede_runs(const std::filesystem::path& dir, std::span<const StrayFile> strays,
                    const Observer& observer);

/// Brings back those of `files` that are missing and lie in superseded/runs/, under whatever name.
void restore_runs(const std::filesystem::path& dir, const RunPlan& files);

}  // namespace endorange
