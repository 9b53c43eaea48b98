#include <fmt/format.h>

#include <algorithm>

#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"
#include "voxels/anatomy.hpp"
#include "voxels/ct_scan.hpp"

namespace endorange {
namespace {

enum CtClass : PartIndex {
  ct_air,
  ct_gas,
  ct_lung,
  ct_fat,
  ct_muscle,
  ct_spongy_bone,
  ct_dense_bone,
  ct_classes
};

constexpr std::array<const char*, ct_classes> ct_tissue_names{
    "air", "internal_air", "lung_inflated", "fat", "muscle", "bone_cancellous", "bone_cortical"};

constexpr int lowest_cortex_hu = 500;

PartIndex class_of_solid(int hu, const CtThresholds& thresholds) {
  if (hu < thresholds.fat_below_hu) return ct_fat;
  if (hu <= thresholds.bone_above_hu) return ct_muscle;
  return hu < lowest_cortex_hu ? ct_spongy_bone : ct_dense_bone;
}

/// What the CT may still decide within an organ label.
enum class OrganKind : std::uint8_t { none, lung, bone, soft };

OrganKind kind_of_organ(const std::string& tissue) {
  if (tissue.empty() || tissue == "air") return OrganKind::none;
  if (tissue.starts_with("lung")) return OrganKind::lung;
  return tissue == "bone_cortical" ? OrganKind::bone : OrganKind::soft;
}

/// Inside and far outside it is all or nothing. At the outline the CT number tells, from air to fat.
std::vector<std::uint8_t> outline_fill(const CtScan& scan, const VoxelMask& outline) {
  VoxelMask near = outline;
  VoxelMask deep = outline;
  spread(near, scan.grid.shape, {1, 1, 1}, 1);
  spread(deep, scan.grid.shape, {1, 1, 1}, 0);
  for (std::size_t at = 0; at < near.size(); ++at) {
    const int filled = std::clamp((scan.hu[at] - 2 * lowest_solid_hu) * 255 / (-2 * lowest_solid_hu), 0, 255);
    const int inside = deep[at] != 0 ? 255 : std::max(filled, 128);
    near[at] = static_cast<std::uint8_t>(outline[at] != 0                ? inside
                                         : near[at] != 0 && filled < 128 ? filled
                                                                         : 0);
  }
  return near;
}

/// At the surface, the dermis would pass for muscle and the blur into air for fat. Such voxels take the
/// soft tissue's number from further in, so that no false layer lies under the skin that is added.
void undo_surface_blur(CtScan& scan, const VoxelMask& outline, const CtThresholds& thresholds) {
  constexpr double rind_m = 2.5e-3;
  constexpr int lowest_fat_hu = -150;
  const VoxelIndex& shape = scan.grid.shape;
  const Vec3 spacing = spacing_m(scan.grid);
  VoxelIndex reach{};
  for (int axis = 0; axis < 3; ++axis) reach[axis] = std::max(1, static_cast<int>(rind_m / spacing[axis]));
  VoxelMask deep = outline;
  spread(deep, shape, reach, 0);
  for_each_voxel(shape, [&](const VoxelIndex& voxel) {
    const std::size_t at = voxel_offset(shape, voxel);
    const int hu = scan.hu[at];
    if (outline[at] == 0 || deep[at] != 0 || (hu >= lowest_fat_hu && hu < thresholds.fat_below_hu)) return;
    int sum = 0;
    int count = 0;
    for_each_voxel({3, 3, 3}, [&](VoxelIndex other) {
      for (int axis = 0; axis < 3; ++axis) other[axis] = voxel[axis] + (other[axis] - 1) * reach[axis];
      if (!has_voxel(shape, other) || deep[voxel_offset(shape, other)] == 0) return;
      sum += std::clamp<int>(scan.hu[voxel_offset(shape, other)], lowest_fat_hu, 50);
      ++count;
    });
    if (count > 0) scan.hu[at] = static_cast<std::int16_t>(sum / count);
  });
}

}  // namespace

Anatomy segment_ct(VoxelFile file, const CtThresholds& thresholds, const LabelVolume* labels,
                   std::vector<LabelFacts> organs) {
  CtScan scan = read_ct(file);
  const VoxelMask outline = ct_outline(scan);
  if (std::ranges::count(outline, 1) == 0) {
    refuse_file(file.path,
                "the values look like a CT's, but nothing in it is as dense and as thick as a body",
                "give a CT in Hounsfield units, or labels of -500 or more");
  }
  const VoxelMask lungs = ct_lungs(scan, outline);
  std::vector<std::uint8_t> fill = outline_fill(scan, outline);
  undo_surface_blur(scan, outline, thresholds);
  LabelVolume volume(file.path, scan.grid, 0);
  std::vector<LabelFacts> parts;
  parts.reserve(ct_tissue_names.size() + organs.size());
  for (const char* name : ct_tissue_names) parts.push_back({.label = -1, .name = name, .tissue = name});
  parts.insert(parts.end(), organs.begin(), organs.end());
  for (std::int64_t part = 0; part < std::ssize(parts); ++part) std::ignore = volume.part_of(part);
  std::vector<OrganKind> kinds{OrganKind::none};
  for (std::size_t organ = 1; organ < organs.size(); ++organ)
    kinds.push_back(kind_of_organ(organs[organ].tissue));

  const VoxelLocator locator(labels != nullptr ? labels->grid() : scan.grid);
  std::size_t labelled = 0;
  const auto part_at = [&](const VoxelIndex& voxel, std::size_t at) -> PartIndex {
    const int hu = scan.hu[at];
    PartIndex organ = background_part;
    if (labels != nullptr) {
      const VoxelIndex there = locator.voxel_at(position_m(scan.grid, centre_of(voxel)));
      if (has_voxel(labels->grid().shape, there)) organ = labels->at(there);
    }
    labelled += organ != background_part ? 1 : 0;
    const OrganKind kind = kinds[organ];
    if (hu < lowest_solid_hu && kind != OrganKind::lung)
      return lungs[at] != 0 && kind != OrganKind::soft ? ct_lung : ct_gas;
    if (kind == OrganKind::none) return class_of_solid(hu, thresholds);
    return kind == OrganKind::bone && hu < lowest_cortex_hu ? PartIndex{ct_spongy_bone} : ct_classes + organ;
  };
  std::vector<PartIndex> row(scan.grid.shape[0]);
  for_each_voxel(scan.grid.shape, [&](const VoxelIndex& voxel) {
    const std::size_t at = voxel_offset(scan.grid.shape, voxel);
    row[voxel[0]] = outline[at] != 0 ? part_at(voxel, at) : PartIndex{ct_air};
    if (voxel[0] + 1 == std::ssize(row)) volume.add_row(voxel[2], row);
  });
  if (labels != nullptr && labelled == 0) {
    throw InputError("body.organ_labels", "no label lies within the body that the CT shows",
                     "give the labels of this scan, saved with its origin and axes");
  }
  for (std::size_t part = 0; part < parts.size(); ++part) parts[part].voxels = volume.counts()[part];
  if (scan.grid.shape != file.grid.shape) {
    const Vec3 size_m = spacing_m(scan.grid);
    file.notes.push_back(fmt::format("the CT is averaged to voxels of {:g} x {:g} x {:g} mm", 1e3 * size_m[0],
                                     1e3 * size_m[1], 1e3 * size_m[2]));
  }
  return {.file = std::move(file),
          .volume = std::move(volume),
          .parts = std::move(parts),
          .fill = std::move(fill),
          .ct_counts = std::move(scan.counts),
          .file_labels = std::move(organs)};
}

}  // namespace endorange
