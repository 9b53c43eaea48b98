#pragma once

#include <Eigen/Core>

#include "network/product_kernel.hpp"

namespace endorange {

// Eigen is compiled for the oldest processors. These take the widest vectors that the present one has.

/// Of one of Eigen's matrices, blocks or transposes, which must outlive it.
template <class Matrix>
[[nodiscard]] MatrixView view_of(const Matrix& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(), matrix.colStride()};
}

/// left rightᵀ.
[[nodiscard]] Eigen::MatrixXd product(const MatrixView& left, const MatrixView& right);

/// Combines the inner products between `rows` with the lower half of `out`. The other half is left undefined.
void update_lower(Eigen::Ref<Eigen::MatrixXd> out, ProductUse use, const MatrixView& rows);

/// Replaces the lower half of a symmetric matrix by its Cholesky factor. False if it is not positive
/// definite.
[[nodiscard]] bool factor_cholesky(Eigen::MatrixXd& matrix);

}  // namespace endorange
