#pragma once

#include <memory>

#include "endorange/simulation/field_plan.hpp"

namespace endorange {

/// One way to compute fields. The members are FieldPlan's.
class FieldEngine {
 public:
  virtual ~FieldEngine() = default;

  [[nodiscard]] virtual const FieldPlanSummary& summary() const = 0;
  [[nodiscard]] virtual std::string fingerprint(double depth_m) const = 0;
  [[nodiscard]] virtual Run simulate(double depth_m, const RunControl& control) const = 0;
};

/// A receiving antenna, if there is one, is in the same grid, with its port at the first receiver. The
/// implant sends if `sender` is 0, and that antenna if it is 1.
[[nodiscard]] std::unique_ptr<FieldEngine> make_fdtd_engine(const FieldSettings& settings,
                                                            std::size_t sender = 0);
/// For a case with a receiving antenna: the fields without it, and the link with it.
[[nodiscard]] std::unique_ptr<FieldEngine> make_linked_engine(const FieldSettings& settings);
[[nodiscard]] std::unique_ptr<FieldEngine> make_layered_engine(const FieldSettings& settings);

}  // namespace endorange
