#pragma once

#include <vector>

#include "endorange/solver/grid.hpp"

namespace endorange {

/// A sideways axis cut into the strips in whose middles the body is sampled. Each half of a cell has one or
/// more, since sampling voxels at about their own spacing would add a grating that scatters.
class Strips {
 public:
  struct Range {
    int begin = 0;
    int end = 0;
  };

  explicit Strips(const GridAxis& axis);

  [[nodiscard]] const std::vector<double>& middles_m() const { return middles_m_; }
  [[nodiscard]] double width_m(int strip) const { return widths_m_[strip]; }
  [[nodiscard]] Range of_half(int half) const { return {starts_[half], starts_[half + 1L]}; }
  [[nodiscard]] Range of_cell(int cell) const { return {starts_[2L * cell], starts_[2L * cell + 2]}; }
  [[nodiscard]] Range around_node(int node) const {
    return {node == 0 ? 0 : starts_[2L * node - 1], starts_[2L * node + 1]};
  }

 private:
  std::vector<double> middles_m_, widths_m_;
  std::vector<int> starts_{0};  ///< Of each half cell.
};

}  // namespace endorange
