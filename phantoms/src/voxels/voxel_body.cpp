#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bodies/body_kinds.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/vectors.hpp"
#include "voxels/block_columns.hpp"

namespace endorange {
namespace {

constexpr double default_ct_skin_m = 2 * millimetre;

/// The region and the implant's line, with a margin sideways.
Box widened_region(Box region, double margin_m) {
  for (int axis = 0; axis < 2; ++axis) {
    region.low_m[axis] = std::min(region.low_m[axis], 0.0) - margin_m;
    region.high_m[axis] = std::max(region.high_m[axis], 0.0) + margin_m;
  }
  return region;
}

/// A site given by slice and row needs only the slices around it.
VoxelRange slices_needed(const VoxelFile& file, const VoxelSettings& settings, const Box& region) {
  if (!settings.slice) return file.all_slices();
  const double step_m = spacing_m(file.grid)[2];
  const Box box = widened_region(region, settings.skin_m.value_or(0) > 0 ? *settings.skin_m + 3 * step_m : 0);
  return VoxelAxis{step_m, -(slice_of_picture(file, *settings.slice) + 0.5) * step_m, file.all_slices()}
      .cropped(box.low_m[1], box.high_m[1])
      .voxels;
}

/// An anatomy, cut to the region around the implant's line and turned into its frame.
class PlacedAnatomy {
 public:
  PlacedAnatomy(const VoxelSettings& settings, std::span<const Tissue> own, const Box& region)
      : anatomy_(checked_anatomy(settings, own, region)),
        line_(settings.slice ? site_on_picture_row(anatomy_, *settings.slice, settings.row)
                             : choose_site(anatomy_, settings.site)),
        skin_m_(settings.skin_m.value_or(anatomy_.is_ct() ? default_ct_skin_m : 0)),
        block_(anatomy_, line_, widened_region(region, skin_m_ + 2 * millimetre),
               settings.extend_cut_faces && !settings.slice) {
    const VoxelGrid& grid = anatomy_.volume.grid();
    // By slice and row, the voxels stay as they are unless a skin is asked for.
    const bool is_untouched = settings.slice && skin_m_ == 0;
    if (!is_untouched && !anatomy_.is_ct()) block_.mark_enclosed_air(anatomy_.index_of({.name = "air"}));
    std::optional<SkinLayer> skin;
    if (skin_m_ > 0) {
      block_.replace_skin(anatomy_.index_of(find_tissue(settings.fat_tissue, own, "body.fat_tissue")));
      skin = {anatomy_.index_of(find_tissue("skin_dry", own, "body.skin_mm")), skin_m_};
    } else if (const auto tissue = is_untouched || settings.skin_m ? std::nullopt : block_.close_skin()) {
      skin = {*tissue, resampling_pitch_m(grid, 0)};
    }
    std::optional<BlockColumns> exact =
        skin_m_ > 0 ? std::nullopt : exact_columns(block_, grid, line_, region);
    is_resampled_ = !exact;
    columns_ = exact ? std::move(*exact) : resampled_columns(block_, grid, line_, region, skin);
    if (anatomy_.parts[background_part].is_unlabelled) refuse_unlabelled_path(-region.low_m[2]);
  }

  [[nodiscard]] std::unique_ptr<Body> body() const {
    ColumnSource source = columns_.source;
    source.name =
        fmt::format("{}, {}", (anatomy_.file.path / "").parent_path().filename().string(), line_.description);
    source.palette = anatomy_.palette;
    return store_columns(source);
  }

  [[nodiscard]] VoxelPlacement placement(const Box& region) const {
    VoxelPlacement placed{as_vec3(as_vector(line_.through_m) + columns_.skin_m * as_vector(line_.axes[2])),
                          line_.axes,
                          {},
                          anatomy_.file.notes};
    if (line_.through_implant) placed.depth_m = columns_.skin_m;
    if (is_resampled_) {
      placed.notes.push_back(fmt::format("the voxels are resampled to columns {:g} mm apart",
                                         columns_.source.axes[0].spacing_m / millimetre));
    }
    if (block_.reaches_a_cut(line_, region)) {
      placed.notes.emplace_back(
          "the volume ends within the simulated region, and the body is taken to go on unchanged");
    }
    return placed;
  }

 private:
  /// Background that the body encloses is more often a structure that nobody labelled than it is gas.
  /// Behind a skin it is a gap, as under an arm.
  void refuse_unlabelled_path(double reach_m) const {
    const VoxelGrid& grid = anatomy_.volume.grid();
    const VoxelLocator locator(grid);
    const double step_m = std::ranges::min(spacing_m(grid)) / 4;
    std::optional<TissueIndex> above;
    for (int step = 0; (step + 0.5) * step_m < reach_m; ++step) {
      const double depth_m = step * step_m;
      const VoxelIndex voxel = locator.voxel_at(as_vec3(
          as_vector(line_.through_m) + (columns_.skin_m - depth_m - step_m / 2) * as_vector(line_.axes[2])));
      if (!has_voxel(grid.shape, voxel)) {
        if (above) return;
      } else if (!anatomy_.parts[anatomy_.volume.at(voxel)].is_unlabelled) {
        above = anatomy_.tissue_at(voxel);
      } else if (above && !is_skin(anatomy_.palette[*above]) && block_.at(voxel) != outside_air) {
        throw InputError(
            "body.file",
            fmt::format(
                "{:.1f} mm below the skin, the implant's line meets unlabelled voxels inside the body",
                depth_m / millimetre),
            fmt::format("give them a label, or move the implant; if they are gas, say so in body.mapping, "
                        "with {} = \"air\"",
                        anatomy_.parts[background_part].label));
      }
    }
  }

  static Anatomy checked_anatomy(const VoxelSettings& settings, std::span<const Tissue> own,
                                 const Box& region) {
    VoxelFile file = open_voxel_file(settings.file, settings.layout);
    const VoxelRange slices = slices_needed(file, settings, region);
    Anatomy anatomy = load_anatomy(std::move(file), slices, settings, own);
    throw_if_any(faults_of_anatomy(anatomy, settings));
    return anatomy;
  }

  Anatomy anatomy_;
  SiteLine line_;
  double skin_m_;
  TissueBlock block_;
  BlockColumns columns_;
  bool is_resampled_ = false;
};

/// Faults of the body's file go to its key, so that the user sees the case's line.
template <class Work>
auto with_key_as_place(const VoxelSettings& settings, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    std::vector<Fault> faults = error.faults();
    for (Fault& fault : faults) {
      if (fault.place != settings.file.string()) continue;
      fault = {"body.file", fmt::format("{}: {}", fault.place, fault.problem), fault.remedy};
    }
    throw InputError(std::move(faults));
  }
}

}  // namespace

std::unique_ptr<Body> make_voxel_body(const VoxelSettings& settings, std::span<const Tissue> own_tissues,
                                      const Box& region) {
  return with_key_as_place(settings, [&] { return PlacedAnatomy(settings, own_tissues, region).body(); });
}

VoxelPlacement place_in_voxels(const VoxelSettings& settings, std::span<const Tissue> own_tissues,
                               const Box& region) {
  return with_key_as_place(settings,
                           [&] { return PlacedAnatomy(settings, own_tissues, {}).placement(region); });
}

}  // namespace endorange
