#pragma once

#include <span>

#include "endorange/solver/simulation.hpp"
#include "scheme.hpp"

namespace endorange {

/// One rank's part of the grid.
///
/// A step carries news Scheme::reach() planes along z. So a rank that has copies of `halo_planes` of each
/// neighbour's planes can take several steps alone, in time tiles as usual, before the copies must be
/// renewed.
struct RankSlab {
  PlaneRange own;
  PlaneRange held;      ///< With the halos.
  int halo_planes = 0;  ///< The same on all ranks; 0 if one has the whole grid.
};

/// Cuts the planes into slabs of nearly equal cost. Ranks beyond what the grid can feed get none.
[[nodiscard]] RankSlab cut_slab(std::span<const double> plane_costs, int rank, int ranks);

/// As cut_slab, with costs that the ranks find together from a sample of the planes.
[[nodiscard]] RankSlab choose_slab(const Scheme& scheme, const Ranks& ranks);

}  // namespace endorange
