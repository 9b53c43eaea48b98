#include <fmt/core.h>

#include <algorithm>

#include "bodies/body_kinds.hpp"
#include "bodies/png_slices.hpp"
#include "bodies/volume_body.hpp"

namespace endorange {
namespace {

/// Beside the sternum, over the heart.
constexpr int default_row_mm = 370;

/// The labels of AustinMan and AustinWoman (Massey and Yilmaz, The University of Texas at Austin).
std::map<VoxelLabel, Tissue> austin_tissues(const Tissue& fat, std::span<const Tissue> own_tissues) {
  const std::vector<std::pair<std::string_view, std::vector<VoxelLabel>>> labels_by_tissue{
      {"air", {2, 5}},  // gas and cavities in the body
      {"aorta", {20}},
      {"bile", {64}},
      {"bladder", {15, 16}},  // with the urethra
      {"blood", {8, 27}},     // with the heart's chambers
      {"blood_vessel", {28}},
      {"body_fluid", {48, 110}},  // with the peritoneal cavity
      {"bone_cancellous", {68}},
      {"bone_cortical", {84}},
      {"bone_marrow", {92}},
      {"brain_grey_matter", {12}},
      {"brain_white_matter", {32}},
      {"breast_fat", {40}},
      {"cartilage", {111, 112}},  // with the menisci
      {"cerebellum", {9, 52}},    // with the pons
      {"cerebrospinal_fluid", {80}},
      {"cervix", {36}},
      {"colon", {4}},
      {"cornea", {72}},
      {"duodenum", {24}},
      {"dura", {124}},
      {"eye_sclera", {96}},
      {"gallbladder", {44}},
      {"gland", {152}},
      {"heart", {60, 61}},
      {"kidney", {88}},
      {"lens_cortex", {116}},
      {"liver", {108}},
      {"lung_deflated", {104}},
      {"lung_inflated", {128}},
      {"lymph", {168}},
      {"mucous_membrane", {208}},
      {"muscle", {63, 99, 179, 180, 181}},  // with pericardium, ductus deferens, erectile tissue, diaphragm
      {"muscle", {6, 25, 165, 201}},        // the contents of stomach and gut, which have no measurement
      {"nail", {132}},
      {"nerve", {192}},
      {"oesophagus", {144}},
      {"ovary", {56}},
      {"pancreas", {148}},
      {"prostate", {76}},
      {"retina", {140}},
      {"skin_dry", {204}},
      {"skin_wet", {212}},
      {"small_intestine", {164}},
      {"spinal_cord", {10, 11, 184}},  // with medulla and midbrain
      {"spleen", {188}},
      {"stomach", {200}},
      {"tendon", {62, 109, 213, 214, 215, 217, 218, 219, 220}},  // with ligaments and connective tissue
      {"testis", {100}},
      {"thymus", {160}},
      {"thyroid", {176}},
      {"tongue", {156}},
      {"tooth", {172}},
      {"trachea", {216}},
      {"uterus", {120}},
      {"vitreous_humor", {196}},
  };
  std::map<VoxelLabel, Tissue> tissues{{135, fat}, {136, fat}};
  for (const auto& [name, labels] : labels_by_tissue) {
    const Tissue tissue = find_tissue(name, own_tissues, "body.file");
    for (const VoxelLabel label : labels) tissues.emplace(label, tissue);
  }
  return tissues;
}

/// The slice with the name `height_mm`. If there is none, adds a fault and gives the nearest.
int entry_slice(const PngSlices& zip, int height_mm, std::vector<Fault>& faults) {
  const int lowest_mm = zip.height_mm(0);
  const int highest_mm = zip.height_mm(zip.slices().last);
  const int slice = zip.slice_at(std::clamp(height_mm, lowest_mm, highest_mm));
  if (zip.height_mm(slice) != height_mm) {
    faults.push_back({"body.slice",
                      fmt::format("there is no slice {}: they run from {} to {} in steps of {}", height_mm,
                                  lowest_mm, highest_mm, zip.spacing_mm()),
                      fmt::format("give the number in a picture's name, such as {}", zip.height_mm(slice))});
  }
  return slice;
}

void check_entry_row(const PngSlices& zip, const LabelVolume& picture, int row, std::vector<Fault>& faults) {
  const VoxelRange rows = picture.voxels[0];
  const int slice = picture.voxels[1].first;
  std::vector<int> body_rows;
  for (int i = rows.first; i <= rows.last; ++i) {
    if (voxels_behind_surface(picture.line(i, slice)) > 0) body_rows.push_back(i);
  }
  if (body_rows.empty()) {
    faults.push_back({"body.slice", fmt::format("slice {} holds nothing but air", zip.height_mm(slice)),
                      "give a slice that passes through the body"});
  } else if (!std::ranges::binary_search(body_rows, row)) {
    std::string remedy = fmt::format("give a row that meets the body; the first is {} and the last {}",
                                     body_rows.front(), body_rows.back());
    if (zip.spacing_mm() > 1 && row > rows.last) {
      remedy += fmt::format(". These rows are {} mm apart, so row {} of the 1 mm set is row {} here",
                            zip.spacing_mm(), row, row / zip.spacing_mm());
    }
    faults.push_back({"body.row",
                      fmt::format("row {} misses the body in slice {}", row, zip.height_mm(slice)),
                      std::move(remedy)});
  }
}

}  // namespace

std::unique_ptr<Body> make_austin_body(const VoxelSettings& settings, std::span<const Tissue> own_tissues,
                                       const Box& region) {
  const PngSlices zip(settings.file, "body.file");
  std::vector<Fault> faults;
  const Tissue fat = find_tissue_or_report(settings.fat_tissue, own_tissues, "body.fat_tissue", faults);
  const int slice = entry_slice(zip, settings.slice, faults);
  const int row = settings.row.value_or(default_row_mm / zip.spacing_mm());
  const LabelVolume picture = zip.read_slice(slice);
  if (zip.height_mm(slice) == settings.slice) check_entry_row(zip, picture, row, faults);
  throw_if_any(std::move(faults));

  const LabelVolume block =
      zip.read_block(voxels_needed(region, 0, picture.voxels[0], picture.spacing_m[0], row),
                     voxels_needed(region, 1, zip.slices(), picture.spacing_m[1], slice), picture);
  return make_volume_body(
      fmt::format("{}, slice {}, row {}", settings.file.filename().string(), settings.slice, row), block,
      austin_tissues(fat, own_tissues), {row, slice}, region, "body.file");
}

}  // namespace endorange
