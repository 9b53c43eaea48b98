#include "network/products.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace endorange {

Eigen::MatrixXd product(const MatrixView& left, const MatrixView& right) {
  Eigen::MatrixXd out(left.rows, right.rows);
  multiply_rows({.left = left, .right = right, .out = out.data(), .out_column_step = out.rows()});
  return out;
}

void update_lower(Eigen::Ref<Eigen::MatrixXd> out, ProductUse use, const MatrixView& rows) {
  multiply_rows({.left = rows,
                 .right = rows,
                 .out = out.data(),
                 .out_column_step = out.outerStride(),
                 .use = use,
                 .lower_half = true});
}

bool factor_cholesky(Eigen::MatrixXd& matrix) {
  constexpr Eigen::Index block = 32;
  for (Eigen::Index first = 0; first < matrix.rows(); first += block) {
    const Eigen::Index size = std::min(block, matrix.rows() - first), rest = matrix.rows() - first - size;
    Eigen::Ref<Eigen::MatrixXd> corner = matrix.block(first, first, size, size);
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factors(corner);
    if (factors.info() != Eigen::Success) return false;
    if (rest == 0) break;
    const Eigen::MatrixXd inverse = factors.matrixL().solve(Eigen::MatrixXd::Identity(size, size));
    auto below = matrix.block(first + size, first, rest, size);
    below = product(view_of(below), view_of(inverse));
    update_lower(matrix.bottomRightCorner(rest, rest), ProductUse::subtract, view_of(below));
  }
  return true;
}

}  // namespace endorange
