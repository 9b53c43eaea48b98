#pragma once

#include <vector>

#include "monitors/held_planes.hpp"
#include "monitors/monitor_plan.hpp"

namespace endorange {

/// x, y and z of each cell of a slab.
using SlabVectors = std::vector<float>;

struct SlabFields {
  SlabVectors e, h;
};

/// Gives a monitor's sums on cells in the results' frame, where that is not the grid's.
class TurnedSampler {
 public:
  /// All three must outlive it, and `held` must hold all the monitor's planes.
  TurnedSampler(const MonitorPlan& plan, const HeldPlanes& held, const ImplantedBody& body)
      : plan_(plan), held_(held), body_(body), whole_(plan.grid.unfolded()) {}

  /// NaN where a cell lies outside the simulated box.
  [[nodiscard]] SlabFields fields(const Grid& cells, PlaneRange slab, std::size_t kernel) const;
  [[nodiscard]] std::vector<std::uint16_t> materials(const Grid& cells, PlaneRange slab) const;

 private:
  /// E, and then H, along the grid's axes.
  [[nodiscard]] std::array<Vec3, 2> fields_at(const Vec3& point_m, std::size_t kernel) const;

  const MonitorPlan& plan_;
  const HeldPlanes& held_;
  const ImplantedBody& body_;
  Grid whole_;
};

}  // namespace endorange
