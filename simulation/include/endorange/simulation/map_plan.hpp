#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "endorange/simulation/field_plan.hpp"

namespace endorange {

/// One simulation that [localization] calls for.
struct MapRun {
  std::string name;  ///< Of its file.
  int body = 0;      ///< 0 for the case's own, and the test bodies from 1.
  /// The receiver's component that sends. Without one, the implant's antenna does, in uniform tissue.
  std::optional<std::size_t> channel{};
};

/// Opens no file.
[[nodiscard]] std::vector<MapRun> map_runs(const FieldSettings& settings);

/// The scenes and grids of all those runs.
class MapPlan {
 public:
  /// Throws InputError, with case keys as places.
  explicit MapPlan(const FieldSettings& settings);

  /// Of the run with this name. It has one depth.
  [[nodiscard]] const FieldPlan& at(const std::string& name) const { return plans_.at(name); }

 private:
  std::map<std::string, FieldPlan> plans_;
};

}  // namespace endorange
