#include "voxels/ct_scan.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "endorange/support/constants.hpp"
#include "endorange/support/vectors.hpp"
#include "readers/grid_geometry.hpp"

namespace endorange {
namespace {

constexpr double air_hu = -1000;
/// Outside its field of view a scanner writes far less than air: -2000, -2048 or -3024.
constexpr double highest_unseen_hu = -1500;

/// Smaller voxels add noise and memory, and nothing that waves of a centimetre see.
VoxelIndex voxels_to_average(const VoxelGrid& grid) {
  constexpr std::size_t most_voxels = 100'000'000;
  const Vec3 spacing = spacing_m(grid);
  for (double least_m = 0.95 * millimetre;; least_m *= 1.25) {
    VoxelIndex group{};
    VoxelIndex shape{};
    for (int axis = 0; axis < 3; ++axis) {
      group[axis] =
          static_cast<int>(std::clamp<double>(std::ceil(least_m / spacing[axis]), 1, grid.shape[axis]));
      shape[axis] = grid.shape[axis] / group[axis];
    }
    if (voxel_count(shape) <= most_voxels) return group;
  }
}

VoxelGrid averaged_grid(const VoxelGrid& fine, const VoxelIndex& group) {
  VoxelGrid grid{.origin_m =
                     position_m(fine, {(group[0] - 1) / 2.0, (group[1] - 1) / 2.0, (group[2] - 1) / 2.0})};
  for (int axis = 0; axis < 3; ++axis) {
    grid.shape[axis] = fine.shape[axis] / group[axis];
    grid.steps_m[axis] = as_vec3(as_vector(fine.steps_m[axis]) * group[axis]);
  }
  return grid;
}

template <class Predicate>
VoxelMask mask_where(const CtScan& scan, const Predicate& holds) {
  VoxelMask mask(scan.hu.size());
  for (std::size_t at = 0; at < mask.size(); ++at) mask[at] = holds(at) ? 1 : 0;
  return mask;
}

/// An arm or a leg beside the trunk is mostly soft tissue, with some fat. Plastics and foams are not.
bool looks_like_flesh(const CtScan& scan, const std::vector<std::uint32_t>& voxels) {
  const auto share = [&](int least_hu, int most_hu) {
    const auto within = [&](std::uint32_t at) { return scan.hu[at] >= least_hu && scan.hu[at] <= most_hu; };
    return static_cast<double>(std::ranges::count_if(voxels, within)) / static_cast<double>(voxels.size());
  };
  return share(-150, 100) > 0.6 && share(-150, -50) > 0.03 && share(0, 100) > 0.03;
}

/// The thick object that has the most soft tissue, and others of flesh.
VoxelMask patient_core(const CtScan& scan, VoxelMask thick) {
  constexpr double least_limb_m3 = 20e-6;
  const Vec3 spacing = spacing_m(scan.grid);
  const double least_voxels = least_limb_m3 / (spacing[0] * spacing[1] * spacing[2]);
  VoxelMask core(thick.size());
  std::vector<std::uint32_t> trunk;
  std::ptrdiff_t most_soft = -1;
  for (std::size_t seed = 0; seed < thick.size(); ++seed) {
    if (thick[seed] == 0) continue;
    std::vector<std::uint32_t> voxels = take_component(thick, scan.grid.shape, seed);
    if (static_cast<double>(voxels.size()) >= least_voxels && looks_like_flesh(scan, voxels)) {
      for (const std::uint32_t at : voxels) core[at] = 1;
    }
    const auto soft =
        std::ranges::count_if(voxels, [&](std::uint32_t at) { return std::abs(scan.hu[at]) <= 150; });
    if (soft <= most_soft) continue;
    most_soft = soft;
    trunk = std::move(voxels);
  }
  for (const std::uint32_t at : trunk) core[at] = 1;
  return core;
}

/// Slice by slice across the body, since lungs and gut open to the outside or to the scan's ends.
void fill_cross_sections(const VoxelGrid& grid, VoxelMask& body) {
  const std::string letters = letters_of_axes(grid);
  const auto long_axis = static_cast<int>(letters.find_first_of("SI"));
  VoxelMask holes(body.size());
  std::ranges::transform(body, holes.begin(), [](std::uint8_t inside) { return 1 - inside; });
  for_each_voxel(grid.shape, [&](const VoxelIndex& voxel) {
    for (const int axis : {(long_axis + 1) % 3, (long_axis + 2) % 3}) {
      if (voxel[axis] != 0 && voxel[axis] != grid.shape[axis] - 1) continue;
      take_component(holes, grid.shape, voxel_offset(grid.shape, voxel), long_axis);
    }
  });
  std::ranges::transform(body, holes, body.begin(), std::bit_or<>());
}

}  // namespace

CtScan read_ct(const VoxelFile& file) {
  constexpr int lowest = std::numeric_limits<std::int16_t>::min();
  constexpr int highest = std::numeric_limits<std::int16_t>::max();
  const VoxelIndex group = voxels_to_average(file.grid);
  CtScan scan{averaged_grid(file.grid, group), {}, {}};
  const VoxelIndex& shape = scan.grid.shape;
  std::vector<std::uint64_t> counts(highest - lowest + 1);
  std::vector<double> sums(std::size_t{1} * shape[0] * shape[1]);
  VoxelMask unseen;
  const auto add_slice = [&]<class Stored>(const Stored* values) {
    unseen.resize(scan.hu.size() + sums.size());
    for (int j = 0; j < file.grid.shape[1]; ++j) {
      for (int i = 0; i < file.grid.shape[0]; ++i, ++values) {
        const double value = file.slope * static_cast<double>(*values) + file.intercept;
        const double hu = std::isnan(value) ? air_hu : std::clamp<double>(value, lowest, highest);
        ++counts[std::lrint(hu - lowest)];
        const VoxelIndex coarse{i / group[0], j / group[1], 0};
        if (!has_voxel(shape, coarse)) continue;
        sums[voxel_offset(shape, coarse)] += std::max(hu, air_hu - 24);
        if (hu <= highest_unseen_hu) unseen[scan.hu.size() + voxel_offset(shape, coarse)] = 1;
      }
    }
  };
  file.read(file.all_slices(), [&](const StoredSlice& slice) {
    visit_voxel_type(slice.type, [&]<class Stored>(Stored /*zero*/) {
      add_slice(static_cast<const Stored*>(slice.values));
    });
    if ((slice.slice + 1) % group[2] != 0) return;
    for (double& sum : sums) {
      scan.hu.push_back(static_cast<std::int16_t>(
          std::lrint(std::exchange(sum, 0) / static_cast<double>(voxel_count(group)))));
    }
  });
  for (int hu = lowest; hu <= highest; ++hu) {
    if (counts[hu - lowest] > 0) scan.counts[hu] = counts[hu - lowest];
  }
  unseen.resize(scan.hu.size());
  if (scan.counts.begin()->first <= highest_unseen_hu) extend_field_of_view(scan, std::move(unseen));
  return scan;
}

VoxelMask ct_outline(const CtScan& scan) {
  constexpr double half_of_thickest_shell_m = 3.5 * millimetre;
  const Vec3 spacing = spacing_m(scan.grid);
  VoxelIndex reach{};
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = static_cast<int>(std::lround(half_of_thickest_shell_m / spacing[axis]));
  const auto is_solid = [&](std::size_t at) { return scan.hu[at] >= lowest_solid_hu; };

  VoxelMask thick = mask_where(scan, is_solid);
  spread(thick, scan.grid.shape, reach, 0);
  VoxelMask body = patient_core(scan, std::move(thick));
  spread(body, scan.grid.shape, reach, 1);
  // Erosion also takes the crests of the skin and thin walls over gas, so the body grows back along solids.
  for (int step = 0; step <= std::ranges::max(reach); ++step) {
    spread(body, scan.grid.shape,
           {step <= reach[0] ? 1 : 0, step <= reach[1] ? 1 : 0, step <= reach[2] ? 1 : 0}, 1);
    for (std::size_t at = 0; at < body.size(); ++at) body[at] &= is_solid(at) ? 1 : 0;
  }
  fill_cross_sections(scan.grid, body);
  fill_cut_cavities(scan, body);
  return body;
}

// A pocket is judged by its inside, since gas blurred with its wall looks like lung.
VoxelMask ct_lungs(const CtScan& scan, const VoxelMask& outline) {
  constexpr double least_inside_m3 = 2e-6;
  const Vec3 spacing = spacing_m(scan.grid);
  const double least_voxels = least_inside_m3 / (spacing[0] * spacing[1] * spacing[2]);
  VoxelMask pockets =
      mask_where(scan, [&](std::size_t at) { return outline[at] != 0 && scan.hu[at] < lowest_solid_hu; });
  VoxelMask inside = pockets;
  spread(inside, scan.grid.shape, {1, 1, 1}, 0);
  VoxelMask lungs(pockets.size());
  for (std::size_t seed = 0; seed < pockets.size(); ++seed) {
    if (pockets[seed] == 0) continue;
    const std::vector<std::uint32_t> voxels = take_component(pockets, scan.grid.shape, seed);
    double judged = 0;
    double denser_than_gas = 0;
    for (const std::uint32_t at : voxels) {
      judged += inside[at];
      denser_than_gas += scan.hu[at] > highest_gas_hu ? inside[at] : 0;
    }
    if (judged < least_voxels || denser_than_gas < judged / 2) continue;
    for (const std::uint32_t at : voxels) lungs[at] = 1;
  }
  return lungs;
}

}  // namespace endorange
