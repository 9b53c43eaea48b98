#include "one_sided_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <boost/math/special_functions/sinc.hpp>
#include <cmath>

#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

struct FitShape {
  int degree;
  double radius_cells;
  double clearance_cells;
};

/// Beside a slanted interface the field has a ripple, which a wide and stiff fit smooths.
FitShape fit_shape(const Interface& interface) {
  const bool is_along_grid =
      std::ranges::any_of(interface.normal, [](double part) { return std::abs(part) > 0.9999; });
  return is_along_grid ? FitShape{3, 5, 0.5} : FitShape{2, 6, 1};
}

constexpr int fit_terms = 20;  ///< Of a cubic.
using Monomials = Eigen::Matrix<double, fit_terms, 1>;

/// The constant comes first.
Monomials monomials(const Vec3& at, int degree) {
  Monomials terms = Monomials::Zero();
  int term = 0;
  for (int a = 0; a <= degree; ++a) {
    for (int b = 0; a + b <= degree; ++b) {
      for (int c = 0; a + b + c <= degree; ++c)
        terms[term++] = std::pow(at[0], a) * std::pow(at[1], b) * std::pow(at[2], c);
    }
  }
  return terms;
}

double coordinate_m(const Grid& grid, const YeePoint& point, int along) {
  const GridAxis& axis = grid.axes[along];
  const int cell = point.cell[along];
  return lies_at_centres(point.field, point.axis, along) ? axis.centre_m(cell) : axis.nodes_m[cell];
}

/// In cells, which count by their extent along the normal.
double clearance(const Interface& interface, const Grid& grid, const YeePoint& point) {
  double height_m = 0, cell_m = 0;
  for (int along = 0; along < 3; ++along) {
    height_m += interface.normal[along] * (coordinate_m(grid, point, along) - interface.point_m[along]);
    cell_m += std::abs(interface.normal[along]) * grid.axes[along].width_m(point.cell[along]);
  }
  return height_m / cell_m;
}

double clearance(const Surroundings& surroundings, const Grid& grid, const YeePoint& point) {
  double least = HUGE_VAL;
  for (const Interface& end : surroundings.slanted_ends) least = std::min(least, clearance(end, grid, point));
  return least;
}

/// The share of the field that is due to the grid's staircase. The thinner medium has most of that.
double ripple(const Surroundings& surroundings, const Grid& grid, const YeePoint& point) {
  constexpr double in_denser = 0.7, in_thinner = 2, decay_per_cell = 4;
  double share = 0.003;
  for (const Interface& end : surroundings.slanted_ends) {
    share = std::max(share, (end.is_denser_side ? in_denser : in_thinner) *
                                std::exp(-decay_per_cell * clearance(end, grid, point)));
  }
  return share;
}

Vec3 cell_around_m(const Grid& grid, const Vec3& position_m) {
  Vec3 cell_m{};
  for (int along = 0; along < 3; ++along) {
    const GridAxis& line = grid.axes[along];
    cell_m[along] = line.dual_width_m(std::min(line.nearest_node(position_m[along]), line.cells() - 1));
  }
  return cell_m;
}

struct Neighbour {
  YeePoint point;
  Eigen::Vector3d offset_m, in_radii;
};

/// The points of one component within a ball.
std::vector<Neighbour> neighbours(const Grid& grid, Field field, int axis, const Vec3& position_m,
                                  double radius_cells) {
  const Eigen::Vector3d radius_m = radius_cells * as_vector(cell_around_m(grid, position_m));
  Index3 first{}, last{};
  for (int along = 0; along < 3; ++along) {
    const GridAxis& line = grid.axes[along];
    first[along] =
        std::max(line.nearest_node(position_m[along] - radius_m[along]) - 1, 1);  // 0 is on the wall.
    last[along] = std::min(line.nearest_node(position_m[along] + radius_m[along]), line.cells() - 1);
  }
  std::vector<Neighbour> found;
  for (int k = first[2]; k <= last[2]; ++k) {
    for (int j = first[1]; j <= last[1]; ++j) {
      for (int i = first[0]; i <= last[0]; ++i) {
        const YeePoint point{{i, j, k}, field, axis};
        Eigen::Vector3d offset_m;
        for (int along = 0; along < 3; ++along)
          offset_m[along] = coordinate_m(grid, point, along) - position_m[along];
        const Eigen::Vector3d in_radii = offset_m.cwiseQuotient(radius_m);
        if (in_radii.squaredNorm() <= 0.95) found.push_back({point, offset_m, in_radii});
      }
    }
  }
  return found;
}

}  // namespace

bool is_clear_of(const Interface& interface, const Grid& grid, const YeePoint& point) {
  return clearance(interface, grid, point) >= fit_shape(interface).clearance_cells - 1e-6;
}

bool is_clear_of(const Surroundings& surroundings, const Grid& grid, const YeePoint& point) {
  return clearance(surroundings, grid, point) >= 1;
}

// Kriging. Waves from all sides are correlated as sinc(k r). The band, the loss and near fields spread k. The
// figures were fitted to exact fields beside slanted layers. The ripple counts as noise.
Stencil one_sided_wave_fit(const Grid& grid, int axis, const Probe& probe) {
  constexpr double radius_cells = 3.5, spread_by_loss = 0.1, spread_per_cell = 0.1;
  constexpr std::size_t fewest_edges = 8;
  std::vector<Neighbour> edges = neighbours(grid, Field::e, axis, probe.position_m, radius_cells);
  Index3 nearest{};
  for (int along = 0; along < 3; ++along)
    nearest[along] = grid.axes[along].nearest_node(probe.position_m[along]);
  std::erase_if(edges, [&](const Neighbour& edge) {
    // Where cells shrink, the ball holds more of them than the callers keep.
    const auto is_far = [&](int along) { return std::abs(edge.point.cell[along] - nearest[along]) > 5; };
    return is_far(0) || is_far(1) || is_far(2) || clearance(probe.surroundings, grid, edge.point) < 0;
  });
  if (edges.size() < fewest_edges) return {};

  const auto [low_per_m, high_per_m] = probe.surroundings.wavenumbers_per_m;
  const double middle_per_m = (low_per_m + high_per_m) / 2;
  const double spread_per_m =
      std::hypot((high_per_m - low_per_m) / 3, spread_by_loss * middle_per_m,
                 spread_per_cell / std::ranges::max(cell_around_m(grid, probe.position_m)));
  const auto correlation = [&](const Eigen::Vector3d& apart_m) {
    const double distance_m = apart_m.norm();
    return boost::math::sinc_pi(middle_per_m * distance_m) *
           std::exp(-0.5 * std::pow(spread_per_m * distance_m, 2));
  };
  const Eigen::Index count = std::ssize(edges);
  Eigen::MatrixXd among_edges = Eigen::MatrixXd::Zero(count, count);
  Eigen::VectorXd with_probe(count);
  for (Eigen::Index n = 0; n < count; ++n) {
    for (Eigen::Index m = 0; m < n; ++m)
      among_edges(n, m) = correlation(edges[n].offset_m - edges[m].offset_m);
    among_edges(n, n) = 1 + std::pow(ripple(probe.surroundings, grid, edges[n].point), 2);
    with_probe[n] = correlation(edges[n].offset_m);
  }
  const Eigen::VectorXd weights = among_edges.llt().solve(with_probe);
  Stencil stencil;
  for (Eigen::Index n = 0; n < count; ++n) stencil.push_back({edges[n].point, weights[n]});
  return stencil;
}

Stencil one_sided_fit(const Grid& grid, Field field, int axis, const Vec3& position_m,
                      const Interface& interface) {
  const FitShape shape = fit_shape(interface);
  Stencil stencil;
  std::vector<Monomials> rows;
  // The ridge settles the terms that too few points leave open.
  Eigen::Matrix<double, fit_terms, fit_terms> gram = 1e-9 * decltype(gram)::Identity();
  for (const Neighbour& neighbour : neighbours(grid, field, axis, position_m, shape.radius_cells)) {
    if (!is_clear_of(interface, grid, neighbour.point)) continue;
    stencil.push_back({neighbour.point, std::pow(1 - neighbour.in_radii.squaredNorm(), 3)});
    rows.push_back(monomials(as_vec3(neighbour.in_radii), shape.degree));
    gram += stencil.back().weight * rows.back() * rows.back().transpose();
  }
  const Monomials of_constant = gram.ldlt().solve(Monomials::Unit(0));
  for (std::size_t n = 0; n < stencil.size(); ++n) stencil[n].weight *= of_constant.dot(rows[n]);
  return stencil;
}

}  // namespace endorange
