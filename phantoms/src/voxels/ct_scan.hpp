#pragma once

#include <map>

#include "readers/voxel_file.hpp"
#include "voxels/masks.hpp"

namespace endorange {

/// Anything below this is air, gas or lung.
inline constexpr int lowest_solid_hu = -500;
inline constexpr int highest_gas_hu = -930;

struct CtScan {
  /// The file's, unless its voxels are so small that several were averaged into one.
  VoxelGrid grid;
  std::vector<std::int16_t> hu;
  std::map<std::int64_t, std::uint64_t> counts;  ///< Of the file's own voxels, by their rounded value.
};

[[nodiscard]] CtScan read_ct(const VoxelFile& file);

/// Where a round field of view ends within the patient, continues what lies at its rim over the `unseen`
/// voxels, so that the cut is one at the volume's faces.
void extend_field_of_view(CtScan& scan, VoxelMask unseen);

/// Adds to `body` the lung, airway and gas that are open only because the scan ends there.
void fill_cut_cavities(const CtScan& scan, VoxelMask& body);

/// The patient with all that lies inside, but not the table, cables or blankets.
[[nodiscard]] VoxelMask ct_outline(const CtScan& scan);

/// Of the voxels inside `outline` that are not solid, those that are lung and not gas.
[[nodiscard]] VoxelMask ct_lungs(const CtScan& scan, const VoxelMask& outline);

}  // namespace endorange
