#include "readers/grid_placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/constants.hpp"
#include "endorange/support/vectors.hpp"
#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"

namespace endorange {
namespace {

/// Whether the labels lie on the scan voxel for voxel: by both headers, or because none says otherwise.
bool shares_voxels(const VoxelFile& labels, const VoxelFile& scan) {
  const VoxelGrid own = in_other_order(labels, labels.grid);
  const VoxelGrid scans = in_other_order(scan, scan.grid);
  if (own.shape != scans.shape) return false;
  if (!labels.has_directions) return true;
  return scan.has_directions ? lie_alike(labels.grid, scan.stated_grid)
                             : letters_of_axes(own) == letters_of_axes(scans);
}

/// Moves `grid` as the case has moved the scan.
VoxelGrid corrected_like(const VoxelFile& scan, VoxelGrid grid) {
  const VoxelLocator stated(scan.stated_grid);
  grid.origin_m = position_m(scan.grid, stated.in_voxels(grid.origin_m));
  for (Vec3& step_m : grid.steps_m)
    step_m = as_vec3(as_vector(position_m(scan.grid, stated.offset_in_voxels(step_m))) -
                     as_vector(scan.grid.origin_m));
  return grid;
}

}  // namespace

bool lie_alike(const VoxelGrid& first, const VoxelGrid& second) {
  const Vec3 corner = centre_of(first.shape);
  const auto near = [&](const Vec3& voxels) {
    return (as_vector(position_m(second, voxels)) - as_vector(position_m(first, voxels))).norm() <
           0.01 * millimetre;
  };
  return first.shape == second.shape && near({}) && near(corner);
}

VoxelGrid in_other_order(const VoxelFile& file, const VoxelGrid& grid) {
  return file.reversed_axes ? with_reversed_axes(grid) : grid;
}

void apply_layout(const VoxelLayout& layout, VoxelFile& file) {
  file.stated_grid = file.grid;
  VoxelGrid grid = in_other_order(file, file.grid);
  if (!file.has_spacing && !layout.spacing_m) {
    refuse_file(file.path, "the file does not give the size of its voxels",
                "state it as body.spacing_mm = [x, y, z]");
  }
  for (int axis = 0; layout.spacing_m && axis < 3; ++axis) {
    grid.steps_m[axis] = as_vec3(unit_vector(as_vector(grid.steps_m[axis])) * (*layout.spacing_m)[axis]);
  }
  if (layout.axes) {
    grid = upright_grid(grid.shape, spacing_m(grid), *layout.axes);
  } else if (!file.has_directions) {
    file.notes.push_back(fmt::format(
        "the file does not say how the body lies in it, so its axes are taken as {}; body.axes changes that",
        letters_of_axes(grid)));
  }
  file.grid = in_other_order(file, grid);
}

void check_voxel_geometry(const VoxelFile& file) {
  constexpr double least_spacing_m = 1e-6;
  constexpr double most_spacing_m = 0.1;
  constexpr double farthest_origin_m = 1000;
  Vec3 spacing = spacing_m(file.grid);
  if (!std::ranges::all_of(spacing, [](double m) { return m >= least_spacing_m && m <= most_spacing_m; })) {
    refuse_file(
        file.path,
        fmt::format("the voxels measure {:g} mm", fmt::join(as_vec3(as_vector(spacing) * 1e3), " x ")),
        "voxels must be 0.001 to 100 mm; if the header is wrong, state body.spacing_mm and body.axes");
  }
  const auto& steps = file.grid.steps_m;
  const double filled = std::abs(as_vector(steps[0]).dot(as_vector(steps[1]).cross(as_vector(steps[2]))));
  if (filled < 0.1 * spacing[0] * spacing[1] * spacing[2] ||
      !(as_vector(file.grid.origin_m).norm() < farthest_origin_m)) {
    refuse_file(file.path, "the header's axes lie in one plane, or its origin is no place near the scanner",
                "state body.axes, such as \"RAS\"");
  }
}

void place_on_scan(const VoxelFile& scan, const VoxelLayout& layout, VoxelFile& labels) {
  if (shares_voxels(labels, scan)) {
    labels.grid = in_other_order(labels, in_other_order(scan, scan.grid));
  } else if (!labels.has_directions || !labels.has_spacing) {
    apply_layout({.spacing_m = labels.has_spacing && !labels.pictures ? std::nullopt : layout.spacing_m,
                  .axes = layout.axes},
                 labels);
  } else if (scan.has_directions && (layout.spacing_m || layout.axes)) {
    labels.grid = corrected_like(scan, labels.grid);
  }
}

}  // namespace endorange
