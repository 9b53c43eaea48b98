// Highway compiles this file once for each instruction set.

#include "network/product_kernel.hpp"

#include <algorithm>
#include <array>
#include <vector>

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/product_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace endorange::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr auto lanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(d));

// A tile's sums fill most of the registers.
constexpr std::ptrdiff_t tile_vectors = 2;
constexpr std::ptrdiff_t tile_rows = tile_vectors * lanes;
constexpr std::ptrdiff_t tile_columns = lanes == 8 ? 8 : 4;

/// Copies strips of `Width` rows, each column after column, with zeros after the last row.
template <std::ptrdiff_t Width>
void pack_strips(const MatrixView& from, std::vector<double>& packed) {
  const auto size = static_cast<std::size_t>((from.rows + Width - 1) / Width * Width * from.columns);
  if (packed.size() < size) packed.resize(size);
  double* next = packed.data();
  for (std::ptrdiff_t first = 0; first < from.rows; first += Width) {
    const std::ptrdiff_t count = std::min(Width, from.rows - first);
    for (std::ptrdiff_t column = 0; column < from.columns; ++column, next += Width) {
      const double* source = from.values + first * from.row_step + column * from.column_step;
      if (count == Width && from.row_step == 1) {
        hwy::CopyBytes<Width * sizeof(double)>(source, next);
      } else if (count == Width) {  // Without a test for each row, this loop is unrolled.
        for (std::ptrdiff_t i = 0; i < Width; ++i) next[i] = source[i * from.row_step];
      } else {
        for (std::ptrdiff_t i = 0; i < Width; ++i) next[i] = i < count ? source[i * from.row_step] : 0;
      }
    }
  }
}

template <ProductUse Use>
HWY_INLINE void multiply_tile(const double* left, const double* right, std::ptrdiff_t depth, double* out,
                              std::ptrdiff_t column_step) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array would drop the alignment.
  Vector sums[tile_columns][tile_vectors];
  for (auto& column : sums) {
    for (Vector& sum : column) sum = hn::Zero(d);
  }
  for (std::ptrdiff_t k = 0; k < depth; ++k, left += tile_rows, right += tile_columns) {
    for (std::ptrdiff_t c = 0; c < tile_columns; ++c) {
      for (std::ptrdiff_t v = 0; v < tile_vectors; ++v)
        sums[c][v] = hn::MulAdd(hn::LoadU(d, left + v * lanes), hn::Set(d, right[c]), sums[c][v]);
    }
  }
#pragma GCC unroll 8
  for (std::ptrdiff_t c = 0; c < tile_columns; ++c) {
    for (std::ptrdiff_t v = 0; v < tile_vectors; ++v) {
      double* at = out + c * column_step + v * lanes;
      Vector result = sums[c][v];
      if constexpr (Use == ProductUse::add) result = hn::Add(hn::LoadU(d, at), result);
      if constexpr (Use == ProductUse::subtract) result = hn::Sub(hn::LoadU(d, at), result);
      if constexpr (Use == ProductUse::multiply) result = hn::Mul(hn::LoadU(d, at), result);
      hn::StoreU(result, d, at);
    }
  }
}

template <ProductUse Use>
void multiply_packed(const RowProducts& p, const double* left, const double* right) {
  const std::ptrdiff_t depth = p.left.columns, step = p.out_column_step;
  for (std::ptrdiff_t column = 0; column < p.right.rows; column += tile_columns) {
    const std::ptrdiff_t width = std::min(tile_columns, p.right.rows - column);
    for (std::ptrdiff_t row = p.lower_half ? column / tile_rows * tile_rows : 0; row < p.left.rows;
         row += tile_rows) {
      const std::ptrdiff_t height = std::min(tile_rows, p.left.rows - row);
      double* out = p.out + column * step + row;
      if (height == tile_rows && width == tile_columns) {
        multiply_tile<Use>(left + row * depth, right + column * depth, depth, out, step);
        continue;
      }
      std::array<double, tile_rows * tile_columns> edge{};
      for (std::ptrdiff_t c = 0; c < width; ++c) std::copy_n(out + c * step, height, &edge[c * tile_rows]);
      multiply_tile<Use>(left + row * depth, right + column * depth, depth, edge.data(), tile_rows);
      for (std::ptrdiff_t c = 0; c < width; ++c) std::copy_n(&edge[c * tile_rows], height, out + c * step);
    }
  }
}

}  // namespace

void row_products_kernel(const RowProducts& products) {
  constexpr std::array by_use{multiply_packed<ProductUse::replace>, multiply_packed<ProductUse::add>,
                              multiply_packed<ProductUse::subtract>, multiply_packed<ProductUse::multiply>};
  thread_local std::vector<double> left, right;
  pack_strips<tile_rows>(products.left, left);
  pack_strips<tile_columns>(products.right, right);
  by_use[static_cast<std::size_t>(products.use)](products, left.data(), right.data());
}

}  // namespace endorange::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace endorange {

HWY_EXPORT(row_products_kernel);

void multiply_rows(const RowProducts& products) { HWY_DYNAMIC_DISPATCH(row_products_kernel)(products); }

}  // namespace endorange
#endif
