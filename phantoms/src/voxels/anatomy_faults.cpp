#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "voxels/anatomy.hpp"
#include "voxels/masks.hpp"
#include "voxels/tissue_names.hpp"

namespace endorange {
namespace {

void check_every_label_has_a_tissue(std::vector<LabelFacts> labels, const char* place,
                                    std::vector<Fault>& faults) {
  constexpr std::size_t most_listed = 200;
  std::erase_if(labels, [](const LabelFacts& label) { return label.voxels == 0 || !label.tissue.empty(); });
  if (labels.empty()) return;
  std::ranges::sort(labels, {}, &LabelFacts::label);
  std::vector<std::string> listed;
  for (const LabelFacts& label : std::span(labels).first(std::min(most_listed, labels.size()))) {
    listed.push_back(fmt::format("label {}{} ({} voxels)", label.label,
                                 label.name.empty() ? "" : fmt::format(" \"{}\"", label.name), label.voxels));
  }
  if (labels.size() > most_listed) {
    listed.push_back(fmt::format("and {} more, as if this were an image and no segmentation",
                                 labels.size() - most_listed));
  }
  faults.push_back(
      {place, fmt::format("there is no tissue for {}", fmt::join(listed, ", ")),
       "fill in the table that `endorange phantom FILE -o DIR` writes, and give it as body.mapping; "
       "or name the labels with body.names: a colour table, a gprMax materials file, "
       "\"totalsegmentator\" or \"austinman\""});
}

/// Evenly spread voxels of the whole volume.
struct CoarseSample {
  explicit CoarseSample(const LabelVolume& volume) {
    constexpr int most_a_side = 128;
    const VoxelIndex& whole = volume.grid().shape;
    for (int axis = 0; axis < 3; ++axis) shape[axis] = std::min(whole[axis], most_a_side);
    for_each_voxel(shape, [&](VoxelIndex voxel) {
      for (int axis = 0; axis < 3; ++axis)
        voxel[axis] = (2 * voxel[axis] + 1) * whole[axis] / (2 * shape[axis]);
      parts.push_back(volume.at(voxel));
    });
  }

  VoxelIndex shape{};
  std::vector<PartIndex> parts;
};

/// For each sample, along how many axes there is tissue on both sides.
std::vector<std::uint8_t> enclosing_axes(const VoxelIndex& shape, const VoxelMask& is_tissue) {
  std::vector<std::uint8_t> axes(is_tissue.size());
  for (int axis = 0; axis < 3; ++axis) {
    VoxelIndex face = shape;
    face[axis] = 1;
    for_each_voxel(face, [&](VoxelIndex voxel) {
      VoxelRange tissue{shape[axis], -1};
      for (voxel[axis] = 0; voxel[axis] < shape[axis]; ++voxel[axis]) {
        if (is_tissue[voxel_offset(shape, voxel)] != 0)
          tissue = {std::min(tissue.first, voxel[axis]), voxel[axis]};
      }
      for (voxel[axis] = tissue.first; voxel[axis] <= tissue.last; ++voxel[axis])
        ++axes[voxel_offset(shape, voxel)];
    });
  }
  return axes;
}

/// Why the labels are no whole body; empty if they are one.
std::string sign_of_bare_organs(const Anatomy& anatomy) {
  // Between the limbs of a whole body lie a few percent. Within ribs and pelvis lies more than the organs.
  constexpr double most_enclosed_share = 0.25;
  const CoarseSample sample(anatomy.volume);
  VoxelMask is_tissue;
  for (const PartIndex part : sample.parts) is_tissue.push_back(anatomy.tissues[part] != outside_air ? 1 : 0);
  std::vector<bool> is_organ;
  for (const LabelFacts& part : anatomy.parts) is_organ.push_back(is_inner_organ(part));
  const std::vector<std::uint8_t> enclosing = enclosing_axes(sample.shape, is_tissue);
  double enclosed = 0;
  double faces = 0;
  double organ_faces = 0;
  double skin_faces = 0;
  for (std::size_t at = 0; at < is_tissue.size(); ++at) {
    if (is_tissue[at] != 0) continue;
    enclosed += enclosing[at] >= 2 ? 1 : 0;
    for_each_neighbour(sample.shape, at, [&](std::size_t other) {
      faces += is_tissue[other];
      skin_faces += is_skin(anatomy.palette[anatomy.tissues[sample.parts[other]]]) ? 1 : 0;
      organ_faces += is_organ[sample.parts[other]] ? is_tissue[other] : 0;
    });
  }
  // A block cut from a body shows its organs at the sides, but has skin on top.
  if (organ_faces > 0.6 * faces && skin_faces < 0.03 * faces) {
    return fmt::format(
        "{:.0f} % of what borders on the background is inner organs, not skin, fat or body wall",
        100 * organ_faces / faces);
  }
  const auto tissue = static_cast<double>(std::ranges::count(is_tissue, 1));
  if (enclosed <= most_enclosed_share * tissue) return {};
  return fmt::format("the background between the labelled structures is {:.0f} % of their own volume",
                     100 * enclosed / tissue);
}

}  // namespace

bool is_inner_organ(const LabelFacts& part) {
  if (part.tissue == "muscle") {
    const std::string key = structure_key(part.name);
    return tissue_of_structure(part.name, {}) == "muscle" && key.find("muscle") == std::string::npos &&
           key != "softtissue";
  }
  if (part.tissue.starts_with("skin") || part.tissue.find("fat") != std::string::npos) return false;
  return std::ranges::count(built_in_tissues(), part.tissue, &Tissue::name) > 0;
}

std::vector<Fault> faults_of_anatomy(const Anatomy& anatomy, const VoxelSettings& settings) {
  std::vector<Fault> faults;
  if (anatomy.is_ct()) {
    check_every_label_has_a_tissue(anatomy.file_labels, "body.organ_labels", faults);
    return faults;
  }
  // With a slice, only the part around the implant has been read.
  if (const std::string sign =
          settings.allow_bare_organs || settings.slice ? "" : sign_of_bare_organs(anatomy);
      !sign.empty()) {
    faults.push_back(
        {"body.file",
         fmt::format(
             "these are organ labels with no body around them: {}. All that is unlabelled would be air",
             sign),
         "give the CT as body.file and these as body.organ_labels, or a wall with body.wall_muscle_mm and "
         "body.wall_fat_mm; if the organs do lie in air, set "
         "body.allow_bare_organs = true"});
  }
  check_every_label_has_a_tissue(anatomy.parts, "body.file", faults);
  return faults;
}

}  // namespace endorange
