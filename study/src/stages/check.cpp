#include "endorange/study/benchmark.hpp"
#include "endorange/study/estimate_stage.hpp"
#include "endorange/study/run_file.hpp"
#include "stages/simulate.hpp"

namespace endorange {

CheckOutcome check_study(const StudyRequest& request) {
  CheckOutcome outcome;
  const PlannedStudy study(request, {[&](const Case& settings) {
                             outcome.skipped = check_ranging(settings.fields, settings.ranging);
                           }});
  const FieldSettings& fields = study.case_file().settings.fields;
  outcome.plan = study.plan().summary();
  outcome.depths = fields.depths_m.size();
  outcome.receivers = fields.receivers.heights_m.size() * fields.receivers.offsets_m.size();
  outcome.cell_updates_per_s = measure_cell_updates_per_s();
  const double steps = static_cast<double>(outcome.plan.expected_steps) * static_cast<double>(outcome.depths);
  outcome.expected_s =
      steps * static_cast<double>(cell_count(outcome.plan.grid_shape)) / outcome.cell_updates_per_s;
  return outcome;
}

}  // namespace endorange
