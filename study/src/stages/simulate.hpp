#pragma once

#include <optional>

#include "endorange/study/case.hpp"
#include "endorange/study/output_folder.hpp"
#include "endorange/study/stages.hpp"

namespace endorange {

/// A case whose fields can be simulated.
class PlannedStudy {
 public:
  /// Throws one InputError for the case, its plan and `checks`.
  PlannedStudy(const StudyRequest& request, std::vector<CaseCheck> checks);

  [[nodiscard]] const CaseFile& case_file() const { return case_file_; }
  [[nodiscard]] const FieldPlan& plan() const { return *plan_; }

  [[nodiscard]] std::vector<RunOutcome> simulate(OutputFolder& folder, const Observer& observer) const;

 private:
  std::optional<FieldPlan> plan_;
  CaseFile case_file_;
};

}  // namespace endorange
