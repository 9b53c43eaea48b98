#include "engines/field_engine.hpp"

namespace endorange {

FieldPlan::FieldPlan(const FieldSettings& settings)
    : engine_(settings.receiving_antenna                      ? make_linked_engine(settings)
              : settings.solver.engine == EngineKind::layered ? make_layered_engine(settings)
                                                              : make_fdtd_engine(settings)) {}

FieldPlan::~FieldPlan() = default;

const FieldPlanSummary& FieldPlan::summary() const { return engine_->summary(); }

std::string FieldPlan::fingerprint(double depth_m) const { return engine_->fingerprint(depth_m); }

Run FieldPlan::simulate(double depth_m, const RunControl& control) const {
  return engine_->simulate(depth_m, control);
}

}  // namespace endorange
