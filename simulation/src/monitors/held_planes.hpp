#pragma once

#include <deque>
#include <vector>

#include "endorange/solver/simulation.hpp"

namespace endorange {

/// A window of a monitor's planes that moves up the grid. All ranks move it alike.
class HeldPlanes {
 public:
  /// `simulation` and `monitor`, which is its monitor number `number`, must outlive it.
  HeldPlanes(const Simulation& simulation, const FieldMonitor& monitor, std::size_t number, bool keeps_them)
      : simulation_(simulation),
        monitor_(monitor),
        number_(number),
        keeps_them_(keeps_them),
        first_(monitor.cells.first[2]) {}

  void move_to(int first, int end) {
    for (; first_ < first; ++first_) {
      if (!planes_.empty()) planes_.pop_front();
    }
    for (int k = first_ + static_cast<int>(planes_.size()); k < end; ++k) {
      std::vector<float> plane = simulation_.monitor_plane(number_, k);
      planes_.push_back(keeps_them_ ? std::move(plane) : std::vector<float>{});
    }
  }

  /// The sum of `cell`, which those of the next cells along x follow.
  [[nodiscard]] const float* sums_at(const Index3& cell, int component, std::size_t kernel) const {
    return &planes_[cell[2] - first_]
                   [monitor_.row_at(cell[1], component, kernel) + cell[0] - monitor_.cells.first[0]];
  }

 private:
  const Simulation& simulation_;
  const FieldMonitor& monitor_;
  std::size_t number_;
  bool keeps_them_;
  int first_;
  std::deque<std::vector<float>> planes_;
};

}  // namespace endorange
