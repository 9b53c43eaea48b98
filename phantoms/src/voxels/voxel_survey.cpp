#include "endorange/phantoms/voxel_survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/vectors.hpp"
#include "voxels/site.hpp"

namespace endorange {
namespace {

std::vector<LabelFacts> occurring_labels(std::vector<LabelFacts> labels) {
  std::erase_if(labels, [](const LabelFacts& label) { return label.voxels == 0; });
  std::ranges::sort(labels, {}, &LabelFacts::label);
  return labels;
}

std::vector<std::pair<std::string, double>> tissue_volumes_m3(const Anatomy& anatomy) {
  const auto& steps_m = anatomy.volume.grid().steps_m;
  const double voxel_m3 =
      std::abs(as_vector(steps_m[0]).dot(as_vector(steps_m[1]).cross(as_vector(steps_m[2]))));
  std::map<std::string, double> by_name;
  for (const LabelFacts& part : occurring_labels(anatomy.parts)) {
    if (!part.tissue.empty() && part.tissue != "air")
      by_name[part.tissue] += voxel_m3 * static_cast<double>(part.voxels);
  }
  std::vector<std::pair<std::string, double>> volumes(by_name.begin(), by_name.end());
  std::ranges::stable_sort(volumes, std::greater<>(), [](const auto& volume) { return volume.second; });
  return volumes;
}

Box box_around(const VoxelGrid& grid) {
  Box box{grid.origin_m, grid.origin_m};
  for_each_voxel({2, 2, 2}, [&](const VoxelIndex& corner) {
    const Vec3 point_m = position_m(grid, {corner[0] * grid.shape[0] - 0.5, corner[1] * grid.shape[1] - 0.5,
                                           corner[2] * grid.shape[2] - 0.5});
    for (int axis = 0; axis < 3; ++axis) {
      box.low_m[axis] = std::min(box.low_m[axis], point_m[axis]);
      box.high_m[axis] = std::max(box.high_m[axis], point_m[axis]);
    }
  });
  return box;
}

/// Labels without a tissue show under their numbers, as far as a legend can tell them apart.
BodySlice anatomy_slice(const Anatomy& anatomy, int normal, Vec3 point_m) {
  constexpr double most_pixels = 600;
  constexpr std::size_t most_names = 40;
  const Box box = box_around(anatomy.volume.grid());
  const VoxelLocator locator(anatomy.volume.grid());
  const int across = normal == 0 ? 1 : 0;
  const int up = normal == 2 ? 1 : 2;
  const Vec3 size_m = as_vec3(as_vector(box.high_m) - as_vector(box.low_m));
  const double voxel_m = std::ranges::min(spacing_m(anatomy.volume.grid()));
  BodySlice slice;
  slice.left_m = box.low_m[across];
  slice.bottom_m = box.low_m[up];
  slice.pixel_m = std::max(voxel_m / 2, std::max(size_m[across], size_m[up]) / most_pixels);
  slice.columns = std::max(2, static_cast<int>(std::lround(size_m[across] / slice.pixel_m)));
  slice.rows = std::max(2, static_cast<int>(std::lround(size_m[up] / slice.pixel_m)));
  slice.names = {"air"};
  std::vector<std::optional<std::uint16_t>> shown_as(anatomy.parts.size());
  std::map<std::string, std::uint16_t> positions{{"air", 0}};
  const auto position_of = [&](const LabelFacts& part) {
    std::string name = part.tissue;
    if (name.empty())
      name = slice.names.size() < most_names ? fmt::format("label {}", part.label) : "other labels";
    const auto [entry, is_new] = positions.try_emplace(name, static_cast<std::uint16_t>(slice.names.size()));
    if (is_new) slice.names.push_back(name);
    return entry->second;
  };
  for_each_voxel({slice.columns, slice.rows, 1}, [&](const VoxelIndex& pixel) {
    point_m[across] = slice.left_m + (pixel[0] + 0.5) * slice.pixel_m;
    point_m[up] = slice.bottom_m + (pixel[1] + 0.5) * slice.pixel_m;
    const VoxelIndex voxel = locator.voxel_at(point_m);
    const PartIndex part =
        has_voxel(anatomy.volume.grid().shape, voxel) ? anatomy.volume.at(voxel) : background_part;
    if (!shown_as[part]) shown_as[part] = position_of(anatomy.parts[part]);
    slice.pixels.push_back(*shown_as[part]);
  });
  return slice;
}

}  // namespace

VoxelSurvey survey_voxels(const VoxelSettings& given, std::span<const Tissue> own_tissues) {
  VoxelSettings settings = given;
  settings.slice.reset();
  VoxelFile file = open_voxel_file(settings.file, settings.layout);
  VoxelSurvey survey{.format = file.format,
                     .grid = file.reversed_axes ? with_reversed_axes(file.grid) : file.grid};
  const VoxelRange slices = file.all_slices();
  const Anatomy anatomy = load_anatomy(std::move(file), slices, settings, own_tissues);
  survey.spacing_m = spacing_m(survey.grid);
  survey.axes = letters_of_axes(survey.grid);
  survey.is_ct = anatomy.is_ct();
  survey.mapping =
      occurring_labels(survey.is_ct || !anatomy.file_labels.empty() ? anatomy.file_labels : anatomy.parts);
  if (!survey.is_ct) survey.labels = survey.mapping;
  for (const auto& [hu, voxels] : anatomy.ct_counts) survey.labels.push_back({hu, voxels});
  survey.tissue_volumes_m3 = tissue_volumes_m3(anatomy);
  survey.notes = anatomy.file.notes;
  if (anatomy.file.pictures && !settings.layout.spacing_m) {
    survey.notes.emplace_back(
        "the numbers in the pictures' names are taken as mm, and the voxels as cubes; body.spacing_mm "
        "changes that");
  }
  survey.faults = faults_of_anatomy(anatomy, settings);
  try {
    survey.middle_m = middle_of_body_m(anatomy);
  } catch (const InputError& error) {
    survey.faults.push_back(error.faults().front());
    survey.middle_m = survey.grid.origin_m;
  }
  for (int normal = 0; normal < 3; ++normal)
    survey.slices[normal] = anatomy_slice(anatomy, normal, survey.middle_m);
  return survey;
}

}  // namespace endorange
