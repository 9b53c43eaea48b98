#pragma once

#include <cstdint>
#include <vector>

#include "endorange/phantoms/debye_fit.hpp"
#include "endorange/solver/model.hpp"
#include "sampling/box_means.hpp"

namespace endorange {

/// A body on a grid with four-point differences, sampled alike in every direction.
class SharpenedMedia {
 public:
  SharpenedMedia(const Grid& grid, const ColumnAt& column_at, std::span<const Tissue> tissues,
                 const DebyeBasis& basis);

  /// May be called from many threads.
  [[nodiscard]] PlaneMedia plane(int k) const;

 private:
  /// Edges of one medium that follow each other in a plane.
  struct Run {
    std::uint32_t edges;
    std::uint32_t medium;
  };
  /// Neighbouring sheets of constant y, which one thread samples.
  struct Block {
    std::vector<Medium> palette;
    std::vector<std::array<std::vector<Run>, 3>> planes;  ///< For each direction.
  };

  Index3 shape_;
  std::vector<Block> blocks_;
};

}  // namespace endorange
