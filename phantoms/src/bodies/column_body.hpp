#pragma once

#include <array>
#include <functional>
#include <limits>

#include "endorange/phantoms/body.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/volume.hpp"

namespace endorange {

inline constexpr double bottomless_m = -std::numeric_limits<double>::infinity();

/// Lets `tissue` begin at `top_m`, below all that the column has so far.
inline void extend_column(Column& column, TissueIndex tissue, double top_m) {
  if (!column.empty() && column.back().tissue == tissue) return;
  if (!column.empty()) column.back().bottom_m = top_m;
  column.push_back({tissue, bottomless_m});
}

/// How voxels lie along x or y.
struct VoxelAxis {
  double spacing_m = 1;
  double first_face_m = 0;  ///< The lower face of voxel 0.
  VoxelRange voxels{0, 0};

  /// The voxel that holds `position_m` (on a face, the upper one), or the nearest of `voxels`.
  [[nodiscard]] int voxel_at(double position_m) const;

  [[nodiscard]] double centre_m(int voxel) const { return first_face_m + (voxel + 0.5) * spacing_m; }

  /// The same axis, with only those of its voxels that the stretch touches.
  [[nodiscard]] VoxelAxis cropped(double low_m, double high_m) const {
    return {spacing_m, first_face_m, {voxel_at(low_m), voxel_at(high_m)}};
  }
};

/// Every kind of body, as it is before its columns are stored.
struct ColumnSource {
  std::string name;
  std::array<VoxelAxis, 2> axes{};
  double floor_m = bottomless_m;  ///< What lies wholly below is left out.
  /// What the indices in the columns stand for, outside air first. Entries may repeat or go unused.
  std::vector<Tissue> palette{};
  /// The column of voxel (i, j), from outside air down to -∞. Neighbouring slabs may be alike.
  std::function<Column(int, int)> column{};
};

/// Throws InputError if a body of so many would be too large.
void check_column_count(std::size_t columns);

/// Stores the columns, and keeps one of each tissue that occurs in them. Gas in the body is "internal_air".
[[nodiscard]] std::unique_ptr<Body> store_columns(const ColumnSource& source);

/// As find_tissue, but an unknown name adds to `faults` and gives a tissue with no name.
[[nodiscard]] Tissue find_tissue_or_report(std::string_view name, std::span<const Tissue> own,
                                           std::string_view place, std::vector<Fault>& faults);

}  // namespace endorange
