#pragma once

#include <cstddef>

namespace endorange {

struct MatrixView {
  const double* values = nullptr;
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t columns = 0;
  std::ptrdiff_t row_step = 0;
  std::ptrdiff_t column_step = 0;
};

/// What a product does to the element that is already there.
enum class ProductUse { replace, add, subtract, multiply };

/// The inner products of each row of `left` with each row of `right`.
struct RowProducts {
  MatrixView left;
  MatrixView right;
  double* out = nullptr;  ///< Column after column.
  std::ptrdiff_t out_column_step = 0;
  ProductUse use = ProductUse::replace;
  bool lower_half = false;  ///< Only elements on and below the diagonal are wanted. Some others change too.
};

/// Each sum runs in one order, whatever the width of the processor's vectors.
void multiply_rows(const RowProducts& products);

}  // namespace endorange
