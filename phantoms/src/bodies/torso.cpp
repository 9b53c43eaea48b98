#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bodies/body_kinds.hpp"
#include "bodies/column_body.hpp"
#include "bodies/irregular_torso.hpp"
#include "bodies/torso_anatomy.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

using Torso = TorsoSettings;
constexpr auto torso_dimension_table = std::to_array<TorsoDimension>({
    {"width_mm", &Torso::width_m, 100, 1000, "from side to side"},
    {"front_to_back_mm", &Torso::front_to_back_m, 80, 1000, "from chest to back"},
    {"height_mm", &Torso::height_m, 200, 2000, "from end to end, with the heart halfway"},
    {"skin_mm", &Torso::skin_m, 0.1, 20, "thickness of the skin"},
    {"fat_mm", &Torso::fat_m, 0, 200, "thickness of the fat under the skin"},
    {"muscle_mm", &Torso::muscle_m, 0, 200, "thickness of the muscle over the ribs"},
    {"deep_fat_mm", &Torso::deep_fat_m, 0, 30,
     "of each of two sheets of fat, within that muscle and behind the ribs"},
    {"rib_thickness_mm", &Torso::rib_thickness_m, 0, 30, "of a rib, and of the muscle between ribs"},
    {"rib_height_mm", &Torso::rib_height_m, 4, 60, "of a rib, from head to foot"},
    {"rib_pitch_mm", &Torso::rib_pitch_m, 5, 100, "from one rib to the next"},
    {"cartilage_length_mm", &Torso::cartilage_length_m, 0, 200, "of a rib, from the sternum's edge to bone"},
    {"sternum_width_mm", &Torso::sternum_width_m, 4, 100, "of the sternum"},
    {"sternum_thickness_mm", &Torso::sternum_thickness_m, 0, 30, "of the sternum"},
    {"heart_width_mm", &Torso::heart_width_m, 10, 300, "of the heart, from side to side"},
    {"heart_height_mm", &Torso::heart_height_m, 10, 300, "of the heart, from head to foot"},
    {"heart_front_to_back_mm", &Torso::heart_front_to_back_m, 10, 300, "of the heart"},
    {"heart_wall_mm", &Torso::heart_wall_m, 1, 50, "thickness of the muscle around the heart's blood"},
    {"heart_fat_mm", &Torso::heart_fat_m, 0, 30, "thickness of the fat around the heart"},
    {"heart_left_mm", &Torso::heart_left_m, -200, 200, "from the midline to the heart's centre"},
    {"heart_gap_mm", &Torso::heart_gap_m, 0, 200, "from the ribs' inner face to the heart"},
    {"entry_left_mm", &Torso::entry_left_m, -500, 500, "from the midline to the implant"},
    {"entry_up_mm", &Torso::entry_up_m, -1000, 1000, "from the heart's level to the implant"},
    {"voxel_mm", &Torso::voxel_m, 0.1, 5, "edge of a voxel"},
});

constexpr double length_rounding_m = 1e-12;

std::vector<Fault> torso_range_faults(const Torso& torso) {
  std::vector<Fault> faults;
  for (const TorsoDimension& dimension : torso_dimension_table) {
    const double length_m = torso.*dimension.length_m;
    if (length_m >= dimension.least_mm * millimetre - length_rounding_m &&
        length_m <= dimension.most_mm * millimetre + length_rounding_m) {
      continue;
    }
    faults.push_back({fmt::format("body.{}", dimension.key),
                      fmt::format("{:g} mm is out of range", length_m / millimetre),
                      fmt::format("give {:g} to {:g} mm", dimension.least_mm, dimension.most_mm)});
  }
  return faults;
}

/// Lengths that are each in range, but do not fit together.
std::vector<Fault> torso_fit_faults(const Torso& torso) {
  std::vector<Fault> faults;
  const auto require = [&](double length_m, double limit_m, const char* key, const char* problem,
                           const char* remedy) {
    if (length_m <= limit_m + length_rounding_m) return;
    faults.push_back(
        {fmt::format("body.{}", key),
         fmt::format("{} ({:g} mm against {:g} mm)", problem, length_m / millimetre, limit_m / millimetre),
         remedy});
  };
  const double walls_m = 2 * chest_wall_m(torso);
  require(torso.voxel_m, torso.skin_m, "voxel_mm", "a voxel is thicker than the skin, which would have holes",
          "make voxel_mm no larger than skin_mm");
  require(torso.rib_height_m, torso.rib_pitch_m, "rib_height_mm", "a rib is higher than the ribs' pitch",
          "make rib_height_mm no larger than rib_pitch_mm");
  require(2 * torso.heart_wall_m + torso.voxel_m,
          std::min({torso.heart_width_m, torso.heart_height_m, torso.heart_front_to_back_m}), "heart_wall_mm",
          "two walls and a voxel of blood exceed the heart", "make the wall thinner, or the heart larger");
  require(walls_m + torso.heart_gap_m + torso.heart_front_to_back_m, torso.front_to_back_m,
          "front_to_back_mm", "the chest walls and the heart exceed the torso from front to back",
          "raise front_to_back_mm, or lower fat_mm, muscle_mm, heart_gap_mm or heart_front_to_back_mm");
  require(walls_m + 2 * std::abs(torso.heart_left_m) + torso.heart_width_m, torso.width_m, "width_mm",
          "the chest walls and the heart exceed the torso's width",
          "raise width_mm, or lower fat_mm, muscle_mm, heart_left_mm or heart_width_mm");
  require(walls_m + torso.heart_height_m, torso.height_m, "height_mm",
          "the chest walls and the heart exceed the torso's height",
          "raise height_mm, or lower fat_mm, muscle_mm or heart_height_mm");
  const double half_voxel_m = torso.voxel_m / 2;
  if (torso_front_m(torso, torso.skin_m, torso.entry_left_m + half_voxel_m,
                    torso.entry_up_m + half_voxel_m) == 0) {
    const bool too_far_sideways =
        torso_front_m(torso, torso.skin_m, torso.entry_left_m + half_voxel_m, 0) == 0;
    faults.push_back(
        {too_far_sideways ? "body.entry_left_mm" : "body.entry_up_mm",
         fmt::format("the implant's line misses the torso, which is {:g} mm wide and {:g} mm high",
                     torso.width_m / millimetre, torso.height_m / millimetre),
         "move entry_left_mm and entry_up_mm towards 0"});
  }
  return faults;
}

/// Faces lie at whole multiples of the voxel from the implant's line, and air surrounds the torso.
VoxelAxis torso_axis(double size_m, double entry_m, double voxel_m) {
  return {voxel_m,
          0,
          {static_cast<int>(std::floor((-size_m / 2 - entry_m) / voxel_m)) - 1,
           static_cast<int>(std::ceil((size_m / 2 - entry_m) / voxel_m))}};
}

/// Gives each voxel the tissue at its centre, with `origin_m` as the new zero of height.
Column snapped_to_voxels(Column column, double origin_m, double voxel_m) {
  std::size_t kept = 0;
  for (Slab slab : column) {
    // A face exactly at a voxel's centre goes up, whatever the rounding of the lengths before it.
    slab.bottom_m = std::floor((slab.bottom_m - origin_m + length_rounding_m) / voxel_m + 0.5) * voxel_m;
    if (kept == 0 || slab.bottom_m < column[kept - 1].bottom_m) column[kept++] = slab;
  }
  column.resize(kept);
  return column;
}

}  // namespace

std::span<const TorsoDimension> torso_dimensions() { return torso_dimension_table; }

std::unique_ptr<Body> make_torso(const TorsoSettings& settings, std::span<const Tissue> own_tissues,
                                 const Box& region) {
  std::vector<Fault> faults = torso_range_faults(settings);
  if (faults.empty()) faults = torso_fit_faults(settings);
  ColumnSource source{.name = "torso", .floor_m = region.low_m[2]};
  for (const std::string_view name : torso_tissue_names) {
    source.palette.push_back(
        name == "marrow"
            ? find_tissue_or_report(settings.marrow_tissue, own_tissues, "body.marrow_tissue", faults)
            : find_tissue_or_report(name == "fat" ? settings.fat_tissue : name, own_tissues,
                                    "body.fat_tissue", faults));
  }
  throw_if_any(std::move(faults));

  source.axes = {torso_axis(settings.width_m, settings.entry_left_m, settings.voxel_m)
                     .cropped(region.low_m[0], region.high_m[0]),
                 torso_axis(settings.height_m, settings.entry_up_m, settings.voxel_m)
                     .cropped(region.low_m[1], region.high_m[1])};
  const IrregularTorso torso(settings);
  const auto smooth_line = [&](int i, int j) {
    return torso.line(settings.entry_left_m + source.axes[0].centre_m(i),
                      settings.entry_up_m + source.axes[1].centre_m(j));
  };
  const double skin_m = smooth_line(0, 0).front().bottom_m;
  source.column = [&](int i, int j) {
    return snapped_to_voxels(smooth_line(i, j), skin_m, settings.voxel_m);
  };
  return store_columns(source);
}

}  // namespace endorange
