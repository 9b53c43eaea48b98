#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "readers/byte_stream.hpp"
#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"
#include "readers/grid_placement.hpp"

namespace endorange {
namespace {

namespace fs = std::filesystem;

std::string first_bytes(const fs::path& file) {
  std::string bytes(132, '\0');
  bytes.resize(ByteStream(file, 0, Packing::none).read(bytes));
  return bytes;
}

bool is_dicom(const fs::path& file) {
  const std::string bytes = first_bytes(file);
  return has_ending(file, {".dcm", ".ima", "DICOMDIR"}) || (bytes.size() == 132 && bytes.ends_with("DICM"));
}

std::optional<VoxelFile> open_by_header(const fs::path& file, const VoxelLayout& layout) {
  const std::string start = first_bytes(file);
  if (start.empty()) refuse_file(file, "the file is empty");
  if (start.starts_with("NRRD") || has_ending(file, {".nrrd", ".nhdr"})) return open_nrrd(file);
  if (start.starts_with("\x89HDF") || has_ending(file, {".h5", ".hdf5"})) {
    return open_gprmax(file, layout.dataset);
  }
  if (start.starts_with("PK\3\4") || has_ending(file, {".zip"})) return open_png_stack(file);
  if (has_ending(file, {".nii", ".nii.gz", ".hdr", ".hdr.gz", ".img", ".img.gz"})) return open_nifti(file);
  if (start.starts_with("ObjectType") || has_ending(file, {".mha", ".mhd"})) return open_metaimage(file);
  if (is_dicom(file)) refuse_dicom(file);
  if (start.starts_with("\x89PNG")) {
    refuse_file(file, "this is a single picture", "give the folder or the zip that holds all the slices");
  }
  if (has_ending(file, {".raw", ".zraw", ".raw.gz"})) {
    if (const auto header = file_beside(file, {".mhd"})) return open_metaimage(*header);
    if (const auto header = file_beside(file, {".nhdr"})) return open_nrrd(*header);
  }
  if (has_ending(file, {".txt"}) || (has_ending(file, {".raw"}) && file_beside(file, {".txt"}))) {
    return open_virtual_population(file);
  }
  return std::nullopt;
}

VoxelFile open_by_content(const fs::path& file, const VoxelLayout& layout) {
  if (std::optional<VoxelFile> opened = open_by_header(file, layout)) return std::move(*opened);
  refuse_file(file, "the file has no header of a known format, and none lies beside it",
              "give NIfTI, NRRD, MetaImage, gprMax HDF5, a Virtual Population .raw with its .txt, or PNG "
              "slices; for a raw file, state body.shape and body.spacing_mm");
}

/// One mask for each structure, as TotalSegmentator writes them by default.
VoxelFile open_masks(const fs::path& folder, const std::vector<fs::path>& files) {
  if (std::ssize(files) > max_file_layers) {
    refuse_file(folder, fmt::format("there are {} masks, and the limit is {}", files.size(), max_file_layers),
                "merge them into one file of labels");
  }
  std::vector<VoxelFile> masks;
  VoxelFile all{.path = folder,
                .format = "a folder of masks",
                .layers = static_cast<int>(files.size()),
                .is_masks = true};
  for (const fs::path& file : files) {
    const VoxelFile& mask = masks.emplace_back(open_by_content(file, {}));
    if (!lie_alike(mask.grid, masks[0].grid) || mask.layers != 1) {
      refuse_file(file, fmt::format("this is not a mask on the grid of {}", files[0].filename().string()),
                  "give one file, or a folder that holds only the masks of one scan");
    }
    all.segments.push_back({static_cast<int>(all.segments.size()), 1, bare_name(file)});
  }
  all.masks = masks;
  all.grid = masks[0].grid;
  all.has_spacing = masks[0].has_spacing;
  all.has_directions = masks[0].has_directions;
  all.read = [masks](VoxelRange wanted, const SliceSink& sink) {
    for (std::size_t layer = 0; layer < masks.size(); ++layer) {
      masks[layer].read(wanted, [&](StoredSlice slice) {
        slice.layer = static_cast<int>(layer);
        sink(slice);
      });
    }
  };
  return all;
}

VoxelFile open_folder(const fs::path& folder) {
  std::vector<fs::path> masks;
  std::vector<fs::path> others;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.is_regular_file(error) || entry.path().filename().string().starts_with('.')) continue;
    (has_ending(entry, {".nii", ".nii.gz", ".nrrd", ".mha"}) ? masks : others).push_back(entry);
  }
  std::ranges::sort(masks);
  const auto pictures =
      std::ranges::count_if(others, [](const fs::path& file) { return has_ending(file, {".png"}); });
  if (masks.size() > 1 || (masks.size() == 1 && pictures < 2)) return open_masks(folder, masks);
  if (pictures == 0 && std::ranges::any_of(others, is_dicom)) refuse_dicom(folder);
  return open_png_stack(folder);
}

/// The file's size tells how many bytes a label has.
VoxelFile open_raw_labels(const fs::path& file, const VoxelIndex& shape, bool big_endian) {
  std::error_code ignored;
  for (const VoxelType type : {VoxelType::uint8, VoxelType::uint16, VoxelType::uint32}) {
    if (has_ending(file, {".gz"}) || fs::file_size(file, ignored) == voxel_bytes(type) * voxel_count(shape))
      return open_raw(file, {.shape = shape, .type = type, .big_endian = big_endian});
  }
  refuse_file(
      file,
      fmt::format(
          "the file has no header of a known format, nor 1, 2 or 4 bytes for each of the CT's {} voxels",
          fmt::join(shape, " x ")),
      "give the labels as NIfTI, NRRD or MetaImage, or raw in the CT's shape");
}

}  // namespace

VoxelFile open_voxel_file(const fs::path& file, const VoxelLayout& layout) {
  std::error_code ignored;
  VoxelFile opened = fs::is_directory(file, ignored) ? open_folder(file)
                     : layout.shape                  ? open_raw(file, layout)
                                                     : open_by_content(file, layout);
  apply_layout(layout, opened);
  check_voxel_geometry(opened);
  return opened;
}

VoxelFile open_labels_of_scan(const fs::path& file, const VoxelFile& scan, const VoxelLayout& layout) {
  std::error_code ignored;
  std::optional<VoxelFile> known =
      fs::is_directory(file, ignored) ? open_folder(file) : open_by_header(file, layout);
  VoxelFile labels = known ? std::move(*known)
                           : open_raw_labels(file, in_other_order(scan, scan.grid).shape, layout.big_endian);
  place_on_scan(scan, layout, labels);
  check_voxel_geometry(labels);
  return labels;
}

}  // namespace endorange
