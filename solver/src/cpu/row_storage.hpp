#pragma once

#include <optional>
#include <vector>

#include "cpu/page_buffer.hpp"
#include "cpu/row.hpp"
#include "scheme.hpp"

namespace endorange {

/// The fields and coefficients of a whole grid, laid out for one instruction set's row kernels.
class RowStorage {
 public:
  RowStorage(const Scheme& scheme, const RowKernels& kernels);

  void advance_row(int j, int k) const {
    const Row* row = &rows_[row_number(j, k)];
    row->kernel(context_, row, j, k);
  }

  [[nodiscard]] float* address(const YeePoint& point) const;
  [[nodiscard]] const std::vector<Injection>& injections() const { return injections_; }

 private:
  /// The rows have a border of rows of zeros, the walls.
  [[nodiscard]] std::size_t row_number(int j, int k) const {
    return (k + 1) * context_.rows_per_plane + j + 1;
  }

  void sample_media(const Scheme& scheme);
  void lay_out_x_stretch(const AxisCoefficients& x);
  void lay_out_rows(const Scheme& scheme, const RowKernels& kernels);

  Index3 shape_;
  int lanes_;
  RowContext context_;
  std::vector<Row> rows_;
  std::vector<std::vector<std::vector<std::uint32_t>>> media_offsets_;  ///< By k, then j.
  std::vector<Injection> injections_;
  std::optional<PageBuffer> media_table_, x_stretch_, state_;
};

}  // namespace endorange
