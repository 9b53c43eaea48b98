#pragma once

#include <array>
#include <complex>
#include <span>
#include <vector>

#include "endorange/support/volume.hpp"
#include "monitors/held_planes.hpp"
#include "monitors/monitor_plan.hpp"

namespace endorange {

/// For each absorption that is wanted, the weight of the power at each monitored frequency.
using PowerWeights = std::vector<std::vector<double>>;

/// The two terms of Poynting's theorem in the exposure's cells, as the difference equations have them. Cells
/// and nodes are numbered from the first of those cells, and nothing beyond a mirror counts.
class EdgePower {
 public:
  /// `plan` and `held` must outlive it.
  EdgePower(const MonitorPlan& plan, const HeldPlanes& held, PowerWeights weights);

  [[nodiscard]] const VoxelIndex& shape() const { return shape_; }
  [[nodiscard]] double volume_m3(const Index3& cell) const {
    return length_m(0, cell[0]) * length_m(1, cell[1]) * length_m(2, cell[2]);
  }

  /// Adds the loss on the edges that leave the nodes of plane `k` to the cells of planes `k - 1` and `k`. The
  /// four cells around an edge share its loss by their volume times `conductivities`, so air gets none.
  void add_loss(int k, const PlaneMedia& media, std::span<const double> relaxation_times_s,
                std::span<const float> conductivities, std::vector<std::vector<float>>& absorbed_w) const;

  /// What leaves the cells through those edges, for each absorption.
  [[nodiscard]] std::vector<double> outflow_w(int k) const;

 private:
  [[nodiscard]] double length_m(int axis, int cell) const {
    return above_node_m_[axis][cell] + below_node_m_[axis][cell + 1];
  }
  [[nodiscard]] std::complex<double> e_at(const Index3& node, int axis, std::size_t frequency) const;
  void share_out(const GridEdge& edge, std::span<const double> w_per_m3,
                 std::span<const float> conductivities, std::vector<std::vector<float>>& absorbed_w) const;
  [[nodiscard]] double flux_w_per_m2(const GridEdge& edge, int normal, std::size_t frequency) const;

  const Grid& grid_;
  const PlannedExposure& exposure_;
  const HeldPlanes& held_;
  PowerWeights weights_;
  VoxelIndex shape_{};
  /// The parts of each node's dual cell that lie among the cells.
  std::array<std::vector<double>, 3> below_node_m_, above_node_m_;
};

}  // namespace endorange
