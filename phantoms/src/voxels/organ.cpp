#include "endorange/phantoms/organ.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "bodies/torso_anatomy.hpp"
#include "endorange/support/constants.hpp"
#include "readers/grid_geometry.hpp"
#include "voxels/organ_block.hpp"

namespace endorange {
namespace {

OrganVoxels torso_heart(const TorsoSettings& torso, std::span<const Tissue> own_tissues) {
  constexpr double voxel_m = 1 * millimetre, spare_m = 20 * millimetre;
  const Vec3 middle_m{torso.heart_left_m - torso.entry_left_m, -torso.entry_up_m, 0};
  const Box box = widened({{middle_m[0] - torso.heart_width_m / 2, middle_m[1] - torso.heart_height_m / 2,
                            -torso.front_to_back_m},
                           {middle_m[0] + torso.heart_width_m / 2, middle_m[1] + torso.heart_height_m / 2,
                            torso.front_to_back_m / 2}},
                          spare_m);
  const std::unique_ptr<Body> body = make_body(torso, own_tissues, box);
  OrganVoxels heart{{.origin_m = box.low_m}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    heart.grid.shape[axis] = static_cast<int>((box.high_m[axis] - box.low_m[axis]) / voxel_m);
    heart.grid.steps_m[axis][axis] = voxel_m;
  }
  const VoxelIndex& shape = heart.grid.shape;
  heart.mask.resize(voxel_count(shape));
  for_each_voxel({shape[0], shape[1], 1}, [&](VoxelIndex voxel) {
    const Column column = body->column(box.low_m[0] + voxel[0] * voxel_m, box.low_m[1] + voxel[1] * voxel_m);
    for (std::size_t slab = 1; slab + 1 < column.size(); ++slab) {
      const std::string& name = body->tissues()[column[slab].tissue].name;
      if (name != "heart" && name != "blood") continue;
      const auto layer = [&](double z_m) {
        return std::clamp(static_cast<int>(std::ceil((z_m - box.low_m[2]) / voxel_m)), 0, shape[2]);
      };
      for (voxel[2] = layer(column[slab].bottom_m); voxel[2] < layer(column[slab - 1].bottom_m); ++voxel[2])
        heart.mask[voxel_offset(shape, voxel)] = 1;
    }
  });
  return heart;
}

/// Chambers and lumina open somewhere, so a voxel counts as enclosed if it is so in two of its three planes.
void fill_hollows(OrganVoxels& organ) {
  const VoxelIndex& shape = organ.grid.shape;
  VoxelMask planes(organ.mask.size()), outside(organ.mask.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(organ.mask, outside.begin(), std::logical_not{});
    for (VoxelIndex corner{}; corner[axis] < shape[axis]; ++corner[axis])
      take_component(outside, shape, voxel_offset(shape, corner), axis);
    std::ranges::transform(planes, outside, planes.begin(), std::plus{});
  }
  std::ranges::transform(organ.mask, planes, organ.mask.begin(),
                         [](auto own, auto enclosed) { return own != 0 || enclosed >= 2; });
}

OrganVoxels voxels_of_organ(const BodySettings& settings, std::span<const Tissue> own_tissues,
                            const std::string& name) {
  if (const auto* voxels = std::get_if<VoxelSettings>(&settings)) {
    VoxelFile file = open_voxel_file(voxels->file, voxels->layout);
    const VoxelRange slices = file.all_slices();
    OrganVoxels organ = organ_voxels(load_anatomy(std::move(file), slices, *voxels, own_tissues), name);
    fill_hollows(organ);
    return organ;
  }
  const auto* torso = std::get_if<TorsoSettings>(&settings);
  if (torso == nullptr) throw InputError("body.organ", "layers have no organs", "give a region instead");
  if (!boost::algorithm::iequals(name, "heart"))
    throw InputError("body.organ", "the built-in torso has no such organ",
                     R"(give "heart", or a region instead)");
  return torso_heart(*torso, own_tissues);
}

}  // namespace

Organ find_organ(const BodySettings& settings, std::span<const Tissue> own_tissues, const std::string& name) {
  const auto organ = std::make_shared<const OrganVoxels>(voxels_of_organ(settings, own_tissues, name));
  std::optional<Box> bounds;
  for_each_voxel(organ->grid.shape, [&](const VoxelIndex& voxel) {
    if (organ->mask[voxel_offset(organ->grid.shape, voxel)] == 0) return;
    const Vec3 point_m = position_m(organ->grid, centre_of(voxel));
    bounds = enclosing(bounds.value_or(Box{point_m, point_m}), {point_m, point_m});
  });
  if (!bounds)
    throw InputError("body.organ", "its voxels are too few and scattered", "give a region instead");
  return {widened(*bounds, std::ranges::max(spacing_m(organ->grid)) / 2),
          [organ, locator = VoxelLocator(organ->grid)](const Vec3& point_m) {
            const VoxelIndex voxel = locator.voxel_at(point_m);
            return has_voxel(organ->grid.shape, voxel) &&
                   organ->mask[voxel_offset(organ->grid.shape, voxel)] != 0;
          }};
}

}  // namespace endorange
