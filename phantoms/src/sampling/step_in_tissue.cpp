// Yee's scheme is stable if (cΔt)² (1/Δx² + 1/Δy² + 1/Δz²) < ε∞ on every edge of every cell. The finest cells
// lie around the implant, in tissue, so the step may be longer than they would allow in vacuum.

#include "sampling/step_in_tissue.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/media_sampler.hpp"

namespace endorange {
namespace {

/// For each cell, the largest 1/Δ² among it and its neighbours, which share its edges and their media.
std::vector<double> stiffnesses_per_m2(const GridAxis& axis) {
  std::vector<double> all(axis.cells());
  for (int cell = 0; cell < axis.cells(); ++cell) {
    for (int beside = std::max(0, cell - 1); beside < std::min(axis.cells(), cell + 2); ++beside)
      all[cell] = std::max(all[cell], std::pow(axis.width_m(beside), -2));
  }
  return all;
}

struct Stiffness {
  explicit Stiffness(const Grid& grid)
      : x(stiffnesses_per_m2(grid.axes[0])),
        y(stiffnesses_per_m2(grid.axes[1])),
        z(stiffnesses_per_m2(grid.axes[2])),
        most(std::ranges::max(x) + std::ranges::max(y) + std::ranges::max(z)) {}

  std::vector<double> x, y, z;
  double most;
};

}  // namespace

double tissue_step_share(const Body& body, const Grid& grid, std::span<const double> eps_inf,
                         double insulation_eps) {
  const Stiffness stiffness(grid);
  const GridAxis& z = grid.axes[2];
  const double most_along_z = std::ranges::max(stiffness.z);
  double worst_per_m2 = stiffness.most / insulation_eps;
  for (int j = 0; j < grid.axes[1].cells(); ++j) {
    for (int i = 0; i < grid.axes[0].cells(); ++i) {
      const double sideways = stiffness.x[i] + stiffness.y[j];
      if (sideways + most_along_z <= worst_per_m2) continue;
      int k = z.cells() - 1;
      for (const Slab& slab : body.column(grid.axes[0].centre_m(i), grid.axes[1].centre_m(j))) {
        for (; k >= 0; --k) {
          worst_per_m2 = std::max(worst_per_m2, (sideways + stiffness.z[k]) / eps_inf[slab.tissue]);
          if (z.nodes_m[k] <= slab.bottom_m) break;
        }
      }
    }
  }
  const double share = std::sqrt(stiffness.most / worst_per_m2);
  return share < 1.01 ? 1 : share;  // Rounding alone must not make a run's digest differ.
}

void keep_stable(const Grid& grid, int k, PlaneMedia& media) {
  constexpr double rounding = 1e-9;
  const Stiffness stiffness(grid);
  const double eps_per_stiffness = (1 - rounding) * grid.step_share * grid.step_share / stiffness.most;
  for (std::size_t at = 0; const double along_y : stiffness.y) {
    for (const double along_x : stiffness.x) {
      const double least = eps_per_stiffness * (along_x + along_y + stiffness.z[k]);
      for (int axis = 0; axis < 3 && least > 1; ++axis) {
        std::uint32_t& entry = media.edges[axis][at];
        if (entry == PlaneMedia::metal || media.palette[entry].eps_inf >= least) continue;
        Medium raised = media.palette[entry];
        raised.eps_inf = least;
        entry = static_cast<std::uint32_t>(media.palette.size());
        media.palette.push_back(raised);
      }
      ++at;
    }
  }
}

}  // namespace endorange
