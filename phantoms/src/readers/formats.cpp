#include "readers/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "endorange/support/errors.hpp"

namespace endorange {

bool has_ending(const std::filesystem::path& file, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(
      endings, [&](std::string_view ending) { return boost::algorithm::iends_with(file.native(), ending); });
}

void refuse_file(const std::filesystem::path& file, const std::string& problem, const std::string& remedy) {
  throw InputError(file.string(), problem, remedy);
}

void refuse_dicom(const std::filesystem::path& file) {
  refuse_file(file, "this is DICOM, which is not read",
              "convert the series to NIfTI with `dcm2niix -z y FOLDER`, and give the .nii.gz");
}

VoxelIndex checked_shape(const std::filesystem::path& file, std::span<const double> sizes) {
  const std::string stated = fmt::format("the size is given as {} voxels", fmt::join(sizes, " x "));
  const auto is_count = [](double size) { return size >= 1 && size == std::floor(size); };
  if (sizes.size() != 3 || !std::ranges::all_of(sizes, is_count)) {
    refuse_file(file, stated, "give one three-dimensional volume with a number in each voxel");
  }
  if (std::ranges::max(sizes) > max_voxels_a_side || sizes[0] * sizes[1] > max_slice_voxels ||
      sizes[0] * sizes[1] * sizes[2] > max_file_voxels) {
    refuse_file(file,
                fmt::format("{}, and the limit is {} a side, {} a slice and {} in all", stated,
                            max_voxels_a_side, max_slice_voxels, max_file_voxels),
                "if the header is right, crop the volume or make its voxels larger");
  }
  return {static_cast<int>(sizes[0]), static_cast<int>(sizes[1]), static_cast<int>(sizes[2])};
}

std::string bare_name(const std::filesystem::path& file) {
  std::filesystem::path name = file.filename();
  if (has_ending(name, {".gz"})) name = name.stem();
  name = name.stem();
  return (has_ending(name, {".seg"}) ? name.stem() : name).string();
}

std::optional<std::filesystem::path> file_beside(const std::filesystem::path& file,
                                                 std::initializer_list<std::string> endings) {
  for (const std::string& ending : endings) {
    for (const std::string& spelling : {ending, boost::algorithm::to_upper_copy(ending)}) {
      std::error_code ignored;
      std::filesystem::path other = file.parent_path() / (bare_name(file) + spelling);
      if (std::filesystem::is_regular_file(other, ignored)) return other;
    }
  }
  return std::nullopt;
}

}  // namespace endorange
