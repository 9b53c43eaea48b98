#include "tissues/nonnegative_least_squares.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace endorange {
namespace {

// A fixed size, with unused unknowns held at zero, keeps everything on the stack.
using Unknowns = Eigen::Matrix<double, max_fit_unknowns, 1>;
using GramMatrix = Eigen::Matrix<double, max_fit_unknowns, max_fit_unknowns>;

/// Keeps the Cholesky factor defined where columns coincide, as in a very narrow band.
constexpr double gram_ridge = 1e-13;

/// Least squares over the unknowns for which `free` is 1; the others are 0.
Unknowns solve_for_free(const GramMatrix& gram, const Unknowns& projection, const Unknowns& free) {
  GramMatrix reduced = gram.cwiseProduct(free * free.transpose());
  reduced.diagonal().setConstant(1 + gram_ridge);
  return reduced.llt().solve(projection.cwiseProduct(free));
}

/// Moves `x` to the optimum over the free unknowns, fixing at zero each that would turn negative on the way.
void descend_within_bounds(const GramMatrix& gram, const Unknowns& projection, Unknowns& free, Unknowns& x) {
  while (true) {
    const Unknowns goal = solve_for_free(gram, projection, free);
    double step = 1;
    int blocking = -1;
    for (int n = 0; n < max_fit_unknowns; ++n) {
      if (goal[n] < 0 && x[n] <= step * (x[n] - goal[n])) {
        step = x[n] / (x[n] - goal[n]);
        blocking = n;
      }
    }
    x = (x + step * (goal - x)).cwiseMax(0);
    if (blocking < 0) return;
    x[blocking] = free[blocking] = 0;
  }
}

}  // namespace

FitVector solve_nonnegative(const NormalEquations& equations) {
  Unknowns scale = Unknowns::Zero();  // To columns of unit length.
  for (int n = 0; n < equations.unknowns; ++n) scale[n] = 1 / std::sqrt(equations.gram[n][n]);
  GramMatrix gram;
  Unknowns projection;
  for (int n = 0; n < max_fit_unknowns; ++n) {
    projection[n] = equations.projection[n] * scale[n];
    for (int m = 0; m < max_fit_unknowns; ++m) gram(n, m) = equations.gram[n][m] * scale[n] * scale[m];
  }

  // Most tissues need every unknown, so all start free and the first solve is usually the last.
  Unknowns free = (scale.array() > 0).cast<double>();
  Unknowns x = Unknowns::Zero();
  const double negligible = 1e-12 * projection.cwiseAbs().maxCoeff();
  for (int round = 0; round < 3 * max_fit_unknowns; ++round) {
    descend_within_bounds(gram, projection, free, x);
    const Unknowns gain = (projection - gram * x).cwiseProduct(Unknowns::Ones() - free);
    int steepest = 0;
    if (gain.maxCoeff(&steepest) <= negligible) break;
    free[steepest] = 1;
  }

  FitVector solution{};
  for (int n = 0; n < equations.unknowns; ++n) solution[n] = x[n] * scale[n];
  return solution;
}

}  // namespace endorange
