#include "one_sided_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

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

}  // namespace

bool is_clear_of(const Interface& interface, const Grid& grid, const YeePoint& point) {
  double height_m = 0, cell_m = 0;
  for (int along = 0; along < 3; ++along) {
    height_m += interface.normal[along] * (coordinate_m(grid, point, along) - interface.point_m[along]);
    cell_m += std::abs(interface.normal[along]) * grid.axes[along].width_m(point.cell[along]);
  }
  return height_m >= (fit_shape(interface).clearance_cells - 1e-6) * cell_m;
}

Stencil one_sided_fit(const Grid& grid, Field field, int axis, const Vec3& position_m,
                      const Interface& interface) {
  const FitShape shape = fit_shape(interface);
  Index3 first{}, last{};
  Vec3 radius_m{};
  for (int along = 0; along < 3; ++along) {
    const GridAxis& line = grid.axes[along];
    const int node = std::min(line.nearest_node(position_m[along]), line.cells() - 1);
    radius_m[along] = shape.radius_cells * line.dual_width_m(node);
    first[along] =
        std::max(line.nearest_node(position_m[along] - radius_m[along]) - 1, 1);  // 0 is on the wall.
    last[along] = std::min(line.nearest_node(position_m[along] + radius_m[along]), line.cells() - 1);
  }
  Stencil stencil;
  std::vector<Monomials> rows;
  // The ridge settles the terms that too few points leave open.
  Eigen::Matrix<double, fit_terms, fit_terms> gram = 1e-9 * decltype(gram)::Identity();
  for (int k = first[2]; k <= last[2]; ++k) {
    for (int j = first[1]; j <= last[1]; ++j) {
      for (int i = first[0]; i <= last[0]; ++i) {
        const YeePoint point{{i, j, k}, field, axis};
        Vec3 at{};
        for (int along = 0; along < 3; ++along)
          at[along] = (coordinate_m(grid, point, along) - position_m[along]) / radius_m[along];
        const double nearness = 1 - at[0] * at[0] - at[1] * at[1] - at[2] * at[2];
        if (nearness < 0.05 || !is_clear_of(interface, grid, point)) continue;
        stencil.push_back({point, std::pow(nearness, 3)});
        rows.push_back(monomials(at, shape.degree));
        gram += stencil.back().weight * rows.back() * rows.back().transpose();
      }
    }
  }
  const Monomials of_constant = gram.ldlt().solve(Monomials::Unit(0));
  for (std::size_t n = 0; n < stencil.size(); ++n) stencil[n].weight *= of_constant.dot(rows[n]);
  return stencil;
}

}  // namespace endorange
