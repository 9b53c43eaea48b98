// Scans whose field of view ends within the patient.

#include <algorithm>
#include <cmath>
#include <limits>

#include "readers/grid_geometry.hpp"
#include "voxels/ct_scan.hpp"
#include "voxels/open_spaces.hpp"

namespace endorange {
namespace {

/// Of the points that lie `depth_m` behind the wall and within the scan, the share with these CT numbers.
double share_behind_wall(const CtScan& scan, const OpenSpace& space, double depth_m, int least_hu,
                         int most_hu) {
  const Vec3 spacing = spacing_m(scan.grid);
  const auto share = [&](int least, int most) {
    return space.share_of_wall([&](const WallPoint& point) {
      const VoxelIndex voxel =
          point.after(static_cast<int>(std::lround(depth_m / spacing[point.axis] + 0.5)));
      if (!has_voxel(scan.grid.shape, voxel)) return false;
      const int hu = scan.hu[voxel_offset(scan.grid.shape, voxel)];
      return hu >= least && hu < most;
    });
  };
  const double within = share(std::numeric_limits<int>::min(), std::numeric_limits<int>::max());
  return within > 0 ? share(least_hu, most_hu) / within : 0;
}

/// Seen from outside, a body is nearly convex, and has fat under its surface. A cavity is concave, and a lung
/// also denser than air. No one sign suffices: the skin has grooves, the gut lies in fat, and a cushion is as
/// dense as lung.
bool is_cavity(const CtScan& scan, const OpenSpace& space) {
  constexpr double small_wall_m2 = 50e-4;
  const double fat = share_behind_wall(scan, space, 10e-3, -200, -30);
  const double lung = share_behind_wall(scan, space, -6e-3, highest_gas_hu, lowest_solid_hu);
  const double air = share_behind_wall(scan, space, -6e-3, std::numeric_limits<int>::min(), highest_gas_hu);
  if (lung > 3 * air && (fat < 0.45 || space.is_concave())) return true;
  // The body closes round it on one face, or on two.
  if (space.faces <= 2 && (space.wall_m2 < small_wall_m2 || fat < 0.35)) return true;
  // A corner of the volume shows too little of a wall for it to be more than slightly hollow.
  if (space.faces == 3 && fat < 0.35 && space.enclosure > 0.02) return true;
  const bool may_be_skin = fat > 0.5 && space.wall_m2 > small_wall_m2;
  return may_be_skin ? space.enclosure > 0.3 : space.is_concave();
}

}  // namespace

void fill_cut_cavities(const CtScan& scan, VoxelMask& body) {
  const auto is_pocket = [&](const OpenSpace& space) { return is_cavity(scan, space); };
  for (const std::uint32_t at : cut_pockets(scan.grid, body, is_pocket)) body[at] = 1;
}

void extend_field_of_view(CtScan& scan, VoxelMask unseen) {
  const VoxelIndex& shape = scan.grid.shape;
  const auto long_axis = static_cast<int>(letters_of_axes(scan.grid).find_first_of("SI"));
  std::vector<std::uint32_t> seen;  // From the rim outwards.
  bool is_prism = true;
  for_each_voxel(shape, [&](VoxelIndex voxel) {
    const std::size_t at = voxel_offset(shape, voxel);
    voxel[long_axis] = 0;
    is_prism &= unseen[at] == unseen[voxel_offset(shape, voxel)];
    if (unseen[at] != 0 || !is_prism) return;
    bool is_on_rim = false;
    for_each_neighbour(
        shape, at, [&](std::size_t other) { is_on_rim |= unseen[other] != 0; }, long_axis);
    if (is_on_rim) seen.push_back(static_cast<std::uint32_t>(at));
  });
  // Otherwise someone has masked all that is not the patient.
  const auto is_solid = [&](std::uint32_t at) { return scan.hu[at] >= lowest_solid_hu; };
  if (!is_prism || std::ranges::all_of(seen, is_solid)) return;
  const auto is_tissue = [&](std::uint32_t at) { return std::abs(scan.hu[at]) <= 150; };
  constexpr std::ptrdiff_t grazing_one_in = 20;  // As a table does.
  if (grazing_one_in * std::ranges::count_if(seen, is_tissue) < std::ssize(seen)) return;
  for (std::size_t next = 0; next < seen.size(); ++next) {
    const std::int16_t hu = scan.hu[seen[next]];
    const auto take = [&](std::size_t other) {
      if (unseen[other] == 0) return;
      unseen[other] = 0;
      scan.hu[other] = hu;
      seen.push_back(static_cast<std::uint32_t>(other));
    };
    for_each_neighbour(shape, seen[next], take, long_axis);
  }
}

}  // namespace endorange
