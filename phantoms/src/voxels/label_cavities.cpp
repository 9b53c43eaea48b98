#include <algorithm>

#include "voxels/label_surroundings.hpp"
#include "voxels/open_spaces.hpp"

namespace endorange {
namespace {

enum class Lining : std::uint8_t { air, surface, organ, other };

/// By PartIndex. The surface is skin or, without that, fat. Empty if there is neither.
std::vector<Lining> linings_of(const Anatomy& anatomy, bool& has_skin) {
  const auto occurs = [&](const char* start) {
    return std::ranges::any_of(anatomy.parts, [=](const LabelFacts& part) {
      return part.voxels > 0 && part.tissue.starts_with(start);
    });
  };
  has_skin = occurs("skin");
  if (!has_skin && !occurs("fat")) return {};
  std::vector<Lining> linings;
  linings.reserve(anatomy.parts.size());
  for (const LabelFacts& part : anatomy.parts) {
    linings.push_back(part.tissue == "air"                                 ? Lining::air
                      : part.tissue.starts_with(has_skin ? "skin" : "fat") ? Lining::surface
                      : is_inner_organ(part)                               ? Lining::organ
                                                                           : Lining::other);
  }
  return linings;
}

/// Whether air meets an inner tissue on some face. Most bodies need no closer look.
bool shows_a_cavity(const LabelVolume& volume, const std::vector<Lining>& linings) {
  const VoxelIndex& shape = volume.grid().shape;
  bool is_found = false;
  for (int side = 0; side < 6 && !is_found; ++side) {
    Lining before = Lining::surface;
    for_each_on_face(shape, side / 2, side % 2, [&](const VoxelIndex& voxel) {
      const Lining own = linings[volume.at(voxel)];
      is_found |= std::min(own, before) == Lining::air && std::max(own, before) > Lining::surface;
      before = own;
    });
  }
  return is_found;
}

}  // namespace

void fill_cut_cavities(Anatomy& anatomy) {
  constexpr std::size_t most_voxels = 200'000'000;  // The search takes 7 bytes for each.
  const VoxelGrid grid = anatomy.volume.grid();
  bool has_skin = false;
  const std::vector<Lining> linings = linings_of(anatomy, has_skin);
  if (linings.empty() || voxel_count(grid.shape) > most_voxels || !shows_a_cavity(anatomy.volume, linings))
    return;
  VoxelMask body;
  body.reserve(voxel_count(grid.shape));
  for_each_voxel({1, grid.shape[1], grid.shape[2]}, [&](const VoxelIndex& start) {
    anatomy.volume.for_each_run(start[1], start[2], [&](int first, int end, PartIndex part) {
      body.insert(body.end(), end - first, linings[part] == Lining::air ? 0 : 1);
    });
  });
  const std::vector<std::uint32_t> pockets = cut_pockets(grid, body, [&](const OpenSpace& space) {
    const auto share_of = [&](Lining lining) {
      return space.share_of_wall(
          [&](const WallPoint& point) { return linings[anatomy.volume.at(point.after(1))] == lining; });
    };
    // The air beside or below a bare block of layers covers a face, and so reaches five.
    if (space.faces == 6 || share_of(Lining::surface) > 0.1) return false;
    return space.is_concave() || (space.faces < 5 && (has_skin || share_of(Lining::organ) > 0.5));
  });
  if (pockets.empty()) return;
  std::ranges::fill(body, 0);
  for (const std::uint32_t at : pockets) body[at] = 1;
  const PartIndex gas = anatomy.add_part("internal_air");
  anatomy.parts[gas].is_unlabelled = anatomy.parts[background_part].is_unlabelled;
  anatomy.repaint(grid, {}, [&](const VoxelIndex& voxel, PartIndex part) {
    return body[voxel_offset(grid.shape, voxel)] != 0 ? gas : part;
  });
}

}  // namespace endorange
