#include "bodies/volume_body.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace endorange {
namespace {

constexpr std::size_t possible_labels = std::size_t{std::numeric_limits<VoxelLabel>::max()} + 1;

VoxelAxis axis_around_entry(const Box& region, int axis, VoxelRange voxels, double spacing_m, int entry) {
  return VoxelAxis{spacing_m, -(entry + 0.5) * spacing_m, voxels}.cropped(region.low_m[axis],
                                                                          region.high_m[axis]);
}

void require_known_labels(const LabelVolume& volume, const std::map<VoxelLabel, Tissue>& tissues,
                          const std::string& place) {
  std::vector<std::size_t> counts(possible_labels);
  for (const VoxelLabel label : volume.labels) ++counts[label];
  std::string unknown;
  for (std::size_t label = 0; label < counts.size(); ++label) {
    if (label == background_label || counts[label] == 0 || tissues.contains(label)) continue;
    unknown += fmt::format("{}label {} ({} voxels)", unknown.empty() ? "" : ", ", label, counts[label]);
  }
  if (unknown.empty()) return;
  throw InputError(place, fmt::format("around the implant there is no tissue for {}", unknown),
                   "use AustinMan's labels; a picture that was scaled or recoloured has lost them");
}

Column column_of_line(std::span<const VoxelLabel> line, std::span<const TissueIndex> index_of_label,
                      int surface, double spacing_m) {
  const int length = static_cast<int>(line.size());
  Column column{{outside_air, (length - surface) * spacing_m}};
  for (int k = length - 1; k >= 0; --k) {
    if (k > 0 && line[k - 1] == line[k]) continue;
    column.push_back({index_of_label[line[k]], (k - surface) * spacing_m});
  }
  column.push_back({outside_air, bottomless_m});
  return column;
}

}  // namespace

VoxelRange voxels_needed(const Box& region, int axis, VoxelRange whole, double spacing_m, int entry) {
  const VoxelRange touched = axis_around_entry(region, axis, whole, spacing_m, entry).voxels;
  return {std::min(touched.first, entry), std::max(touched.last, entry)};
}

int voxels_behind_surface(std::span<const VoxelLabel> line) {
  const auto is_body = [](VoxelLabel label) { return label != background_label; };
  return static_cast<int>(line.rend() - std::find_if(line.rbegin(), line.rend(), is_body));
}

std::unique_ptr<Body> make_volume_body(std::string name, const LabelVolume& volume,
                                       const std::map<VoxelLabel, Tissue>& tissues, EntryVoxel entry,
                                       const Box& region, const std::string& place) {
  require_known_labels(volume, tissues, place);
  ColumnSource source{
      .name = std::move(name), .floor_m = region.low_m[2], .palette = {Tissue{.name = "air"}}};
  std::vector<TissueIndex> index_of_label(possible_labels, outside_air);
  for (const auto& [label, tissue] : tissues) {
    index_of_label[label] = static_cast<TissueIndex>(source.palette.size());
    source.palette.push_back(tissue);
  }
  for (int axis = 0; axis < 2; ++axis) {
    const VoxelRange with_air_around{volume.voxels[axis].first - 1, volume.voxels[axis].last + 1};
    source.axes[axis] = axis_around_entry(region, axis, with_air_around, volume.spacing_m[axis], entry[axis]);
  }
  const int surface = voxels_behind_surface(volume.line(entry[0], entry[1]));
  source.column = [&](int i, int j) {
    if (!volume.voxels[0].contains(i) || !volume.voxels[1].contains(j)) {
      return Column{{outside_air, bottomless_m}};
    }
    return column_of_line(volume.line(i, j), index_of_label, surface, volume.spacing_m[2]);
  };
  return store_columns(source);
}

}  // namespace endorange
