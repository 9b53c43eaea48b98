#pragma once

#include <string>
#include <vector>

#include "endorange/study/case.hpp"
#include "endorange/study/stages.hpp"
#include "endorange/support/run_set.hpp"

namespace endorange {

/// The runs that share all keys of [pulse], [receivers] and [solver], so that an estimator may pool them.
struct RunGroup {
  std::string name;      ///< Empty if there is no other group.
  FieldSettings fields;  ///< Of the group's body with the deepest implant.
  RunSet runs;
  /// The settings of the run at a position in `runs.names`. May be called from many threads.
  std::function<FieldSettings(std::size_t)> fields_of{};
};

struct StudyRuns {
  CaseFile study;
  std::vector<RunGroup> groups;
};

/// Simulates what `request.dir` lacks. Without a folder, each run is computed when it is loaded.
[[nodiscard]] StudyRuns runs_of_case(const StudyRequest& request, const Observer& observer);

/// Of the finished study in `request.dir`. Throws InputError unless all its runs are there and whole.
[[nodiscard]] StudyRuns runs_of_folder(const StudyRequest& request);

}  // namespace endorange
