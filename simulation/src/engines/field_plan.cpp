#include "endorange/simulation/field_plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "engines/field_engine.hpp"

namespace endorange {

FieldPlan::FieldPlan(const FieldSettings& settings)
    : engines_(settings.receiving_antenna                      ? make_linked_engines(settings)
               : settings.solver.engine == EngineKind::layered ? make_layered_engines(settings)
                                                               : make_fdtd_engines(settings)) {}

FieldPlan::FieldPlan(Scene scene) : engines_{make_fdtd_engine(std::move(scene))} {}

const FieldPlanSummary& FieldPlan::summary() const {
  return std::ranges::max(engines_, {}, [](const auto& engine) { return engine->summary().memory_bytes; })
      ->summary();
}

std::vector<double> FieldPlan::depths_m() const {
  std::vector<double> depths_m;
  for (const auto& engine : engines_) {
    for (const ImplantPlace& place : engine->scene().places) depths_m.push_back(place.depth_m);
  }
  return depths_m;
}

const FieldEngine& FieldPlan::engine_at(double depth_m) const {
  for (const auto& engine : engines_) {
    if (std::ranges::count(engine->scene().places, depth_m, &ImplantPlace::depth_m) > 0) return *engine;
  }
  throw std::invalid_argument("the plan has no run at this depth");
}

std::string FieldPlan::fingerprint(double depth_m) const { return engine_at(depth_m).fingerprint(depth_m); }

BodySlice FieldPlan::layered_slice() const { return engines_.front()->layered_slice(); }

Run FieldPlan::simulate(double depth_m, const RunControl& control) const {
  return engine_at(depth_m).simulate(depth_m, control);
}

}  // namespace endorange
