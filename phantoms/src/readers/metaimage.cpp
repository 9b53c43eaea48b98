// MetaImage (.mha, or .mhd with its data beside it), whose frame is ITK's: left, back, head, in mm.

#include <fmt/format.h>

#include "endorange/support/constants.hpp"
#include "endorange/support/text.hpp"
#include "endorange/support/vectors.hpp"
#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"
#include "readers/header_text.hpp"
#include "readers/stored_voxels.hpp"

namespace endorange {
namespace {

void read_metaimage_fields(const std::filesystem::path& file, HeaderText& header) {
  while (!header.find({"ElementDataFile"})) {
    const std::optional<std::string> line = header.next_line();
    if (!line) return;
    if (line->empty() || line->starts_with('#') || line->starts_with("//")) continue;
    const std::size_t mark = line->find_first_of("=:");
    if (mark == std::string::npos) {
      refuse_file(file, fmt::format("the header's line {} is not a field", shown_text(*line)),
                  "write it as \"Name = value\"; the file may also be cut short");
    }
    // Names such as "0008|0020" and "dim[0]" are carried over from other formats, and say nothing here.
    if (line->find_first_of("|[_") > mark && !line->starts_with("Comment")) {
      header.add(line->substr(0, mark), line->substr(mark + 1));
    }
  }
}

bool metaimage_flag(const HeaderText& header, std::string_view name, bool if_absent) {
  const std::optional<std::string> text = header.find({name});
  if (!text) return if_absent;
  const std::string word = bare_letters(*text);
  if (word != "true" && word != "1" && word != "false" && word != "0") {
    header.refuse(name, "is neither True nor False");
  }
  return word == "true" || word == "1";
}

VoxelType metaimage_voxel_type(const HeaderText& header) {
  const std::map<std::string, VoxelType> types{
      {"metchar", VoxelType::int8},        {"metuchar", VoxelType::uint8},
      {"metshort", VoxelType::int16},      {"metushort", VoxelType::uint16},
      {"metint", VoxelType::int32},        {"metuint", VoxelType::uint32},
      {"metlong", VoxelType::int32},       {"metulong", VoxelType::uint32},
      {"metlonglong", VoxelType::int64},   {"metfloat", VoxelType::float32},
      {"metulonglong", VoxelType::uint64}, {"metdouble", VoxelType::float64}};
  const auto type = types.find(bare_letters(header.require("ElementType")));
  if (type == types.end()) header.refuse("ElementType", "is not a type of number, such as MET_SHORT");
  return type->second;
}

void place_metaimage_grid(const HeaderText& header, VoxelFile& file) {
  const std::vector<double> spacing = header.numbers({"ElementSpacing", "ElementSize"}, 3);
  const std::vector<double> matrix = header.numbers({"TransformMatrix", "Rotation", "Orientation"}, 9);
  const std::vector<double> origin = header.numbers({"Offset", "Position", "Origin"}, 3);
  // These letters say where each axis comes from, not where it points. The matrix overrides them.
  const auto sources = directions_of_letters(header.find({"AnatomicalOrientation"}).value_or(""));
  file.has_spacing = !spacing.empty();
  file.has_directions = !matrix.empty() || sources;
  file.grid = upright_grid(file.grid.shape, {1, 1, 1}, "LPS");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Vec3& step = file.grid.steps_m[axis];
    if (sources) step = as_vec3(-as_vector((*sources)[axis]));
    if (!matrix.empty()) step = {-matrix[3 * axis], -matrix[3 * axis + 1], matrix[3 * axis + 2]};
    if (file.has_spacing) step = as_vec3(as_vector(step) * (spacing[axis] * millimetre));
  }
  if (!origin.empty())
    file.grid.origin_m = as_vec3(Eigen::Vector3d(-origin[0], -origin[1], origin[2]) * millimetre);
}

}  // namespace

VoxelFile open_metaimage(const std::filesystem::path& file) {
  HeaderText header(file);
  read_metaimage_fields(file, header);
  const bool is_local = bare_letters(header.require("ElementDataFile")) == "local";
  if (header.whole("NDims", 1, 3) != 3)
    header.refuse("NDims", "is not that of a volume", "give a 3-D volume");
  if (header.whole("ElementNumberOfChannels", 1, 1) != 1) {
    header.refuse("ElementNumberOfChannels", "gives several values to a voxel",
                  "give one label or one CT number in each voxel");
  }
  std::ignore = header.require("DimSize");
  VoxelFile opened{.path = file, .format = "MetaImage"};
  opened.grid.shape = checked_shape(file, header.numbers({"DimSize"}, 3));
  place_metaimage_grid(header, opened);

  const std::int64_t header_size = header.whole("HeaderSize", -1, 0);
  StoredVoxels stored{
      .files = {file},
      .type = metaimage_voxel_type(header),
      .big_endian = metaimage_flag(header, "BinaryDataByteOrderMSB",
                                   metaimage_flag(header, "ElementByteOrderMSB", false)),
      .packing = metaimage_flag(header, "CompressedData", false) ? Packing::deflate : Packing::none,
      .encoding = metaimage_flag(header, "BinaryData", true) ? VoxelEncoding::binary : VoxelEncoding::decimal,
      .offset = header_size > 0 ? header_size
                : is_local      ? header.bytes_read()
                                : 0,
      .skipped_bytes = header_size < 0 ? -1 : 0};
  if (!is_local) stored.files = header.data_files("ElementDataFile", opened.grid.shape[2]);
  read_voxels_from(std::move(stored), opened);
  return opened;
}

}  // namespace endorange
