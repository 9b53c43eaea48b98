#pragma once

#include <functional>
#include <map>

#include "endorange/phantoms/body.hpp"
#include "endorange/phantoms/voxel_survey.hpp"
#include "readers/voxel_file.hpp"
#include "voxels/label_volume.hpp"

namespace endorange {

/// A whole body of any format, with its labels turned into tissues.
struct Anatomy {
  VoxelFile file;
  LabelVolume volume;
  std::vector<LabelFacts> parts{};  ///< By PartIndex, as are `tissues`.
  std::vector<TissueIndex> tissues{};
  std::vector<Tissue> palette{};  ///< What `tissues` stand for, outside air first.

  /// Only for a CT: how much of each voxel the body fills, out of 255, which places the skin between voxels.
  std::vector<std::uint8_t> fill{};
  std::map<std::int64_t, std::uint64_t> ct_counts{};
  /// As their file has them, where `parts` are others: those given with a CT, or those that were added to.
  std::vector<LabelFacts> file_labels{};
  std::map<std::string, TissueIndex> palette_by_name{};

  [[nodiscard]] bool is_ct() const { return !fill.empty(); }

  /// Outside the grid is air.
  [[nodiscard]] TissueIndex tissue_at(const VoxelIndex& voxel) const {
    return has_voxel(volume.grid().shape, voxel) ? tissues[volume.at(voxel)] : outside_air;
  }

  /// Adds the tissue to the palette if it is not there.
  TissueIndex index_of(const Tissue& tissue);

  /// A part that the file does not have, for `repaint`.
  PartIndex add_part(const std::string& tissue);

  /// Moves the voxels by `shift` onto a grid that holds them, and gives each `paint(voxel, its part so far)`.
  void repaint(const VoxelGrid& grid, const VoxelIndex& shift,
               const std::function<PartIndex(const VoxelIndex&, PartIndex)>& paint);
};

[[nodiscard]] inline bool is_skin(const Tissue& tissue) { return tissue.name.starts_with("skin"); }

/// A built-in tissue that never lies at the surface of a body or a phantom, or a named muscle.
[[nodiscard]] bool is_inner_organ(const LabelFacts& part);

/// Reads the wanted slices of labels, or all of a CT. Labels without a tissue are left for
/// `faults_of_anatomy`.
[[nodiscard]] Anatomy load_anatomy(VoxelFile file, VoxelRange wanted, const VoxelSettings& settings,
                                   std::span<const Tissue> own_tissues);

/// What keeps it from being simulated: labels without a tissue, or organs with no body around them.
[[nodiscard]] std::vector<Fault> faults_of_anatomy(const Anatomy& anatomy, const VoxelSettings& settings);

/// The body of a CT and, if there are any, of its organ labels: `organs` is what their parts are.
[[nodiscard]] Anatomy segment_ct(VoxelFile file, const CtThresholds& thresholds, const LabelVolume* labels,
                                 std::vector<LabelFacts> organs);

}  // namespace endorange
