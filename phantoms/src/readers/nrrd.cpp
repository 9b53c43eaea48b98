// NRRD, with its data attached or not, and 3D Slicer's segmentations.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/support/constants.hpp"
#include "endorange/support/text.hpp"
#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"
#include "readers/header_text.hpp"
#include "readers/stored_voxels.hpp"

namespace endorange {
namespace {

/// Reads up to the blank line before the data, or to a list of data files. Of the pairs "key:=value", keeps
/// those of segments.
void read_nrrd_fields(const std::filesystem::path& file, HeaderText& header) {
  if (!header.next_line().value_or("").starts_with("NRRD")) {
    refuse_file(file, "the file does not start with NRRD");
  }
  const bool has_no_data = folded(file.extension().string()) == ".nhdr";
  for (auto line = header.next_line(); line && (has_no_data || !line->empty()); line = header.next_line()) {
    if (line->empty() || line->starts_with('#')) continue;
    const std::size_t colon = line->find(':');
    if (colon == std::string::npos) {
      refuse_file(file, fmt::format("the header's line {} is not a field", shown_text(*line)),
                  "write it as \"name: value\"; the file may also be cut short");
    }
    const std::size_t pair = line->find(":=");
    if (pair == std::string::npos || line->find(": ") < pair) {
      header.add(line->substr(0, colon), line->substr(colon + 1));
    } else if (line->starts_with("Segment")) {
      header.add(line->substr(0, pair), line->substr(pair + 2));
    }
    if (header.find({"data file"}).value_or("").starts_with("LIST")) return;
  }
}

VoxelType nrrd_voxel_type(const HeaderText& header) {
  const std::vector<std::pair<VoxelType, std::string_view>> spellings{
      {VoxelType::int8, "signedchar int8 int8t"},
      {VoxelType::uint8, "uchar unsignedchar uint8 uint8t"},
      {VoxelType::int16, "short shortint signedshort signedshortint int16 int16t"},
      {VoxelType::uint16, "ushort unsignedshort unsignedshortint uint16 uint16t"},
      {VoxelType::int32, "int signedint int32 int32t"},
      {VoxelType::uint32, "uint unsignedint uint32 uint32t"},
      {VoxelType::int64, "longlong longlongint signedlonglong signedlonglongint int64 int64t"},
      {VoxelType::uint64, "ulonglong unsignedlonglong unsignedlonglongint uint64 uint64t"},
      {VoxelType::float32, "float"},
      {VoxelType::float64, "double"}};
  const std::string typed = bare_letters(header.require("type"));
  for (const auto& [type, names] : spellings) {
    if (std::ranges::count(words_of(names), typed) > 0) return type;
  }
  header.refuse("type", "is not a type of number");
}

/// The three axes of space among the file's. Another may be of size 1, or come first and hold layers.
std::vector<std::size_t> read_nrrd_shape(const HeaderText& header, VoxelFile& file) {
  const std::vector<std::string> directions = words_of(header.find({"space directions"}).value_or(""));
  const std::int64_t dimension = whole_number_in(header.require("dimension")).value_or(0);
  if (dimension != 3 && dimension != 4)
    header.refuse("dimension", "is not that of a volume", "give a 3-D volume");
  std::ignore = header.require("sizes");
  std::vector<double> sizes = header.numbers({"sizes"}, dimension);
  std::vector<std::size_t> axes{0, 1, 2};
  if (dimension == 4) {
    const bool extra_first = directions.empty() ? sizes[0] == 1 : bare_letters(directions[0]) == "none";
    const double extra = extra_first ? sizes[0] : sizes[3];
    const bool is_layered = extra_first && header.find({"Segment0_ID", "Segment0_Name"});
    if (extra != 1 && !(is_layered && extra > 1 && extra <= max_file_layers && extra == std::floor(extra))) {
      header.refuse("sizes", "gives several values to a voxel",
                    "give one label or one CT number in each voxel, or a .seg.nrrd from 3D Slicer");
    }
    file.layers = static_cast<int>(extra);
    sizes.erase(sizes.begin() + (extra_first ? 0 : 3));
    if (extra_first) axes = {1, 2, 3};
  }
  file.grid.shape = checked_shape(file.path, sizes);
  return axes;
}

double nrrd_unit_m(const HeaderText& header, std::string_view field, std::size_t axis) {
  const std::map<std::string, double> units{{"", millimetre},
                                            {"mm", millimetre},
                                            {"millimeter", millimetre},
                                            {"millimeters", millimetre},
                                            {"cm", 1e-2},
                                            {"m", 1},
                                            {"um", 1e-6},
                                            {"micron", 1e-6},
                                            {"microns", 1e-6}};
  const std::string text = header.find({field}).value_or("");
  std::vector<std::string> names = words_of(text);
  if (axis >= names.size()) return millimetre;
  std::erase(names[axis], '"');
  if (!units.contains(names[axis])) header.refuse(field, "is not a known length", "use mm, cm, m or um");
  return units.at(names[axis]);
}

void place_nrrd_grid(const HeaderText& header, const std::vector<std::size_t>& axes, VoxelFile& file) {
  const std::vector<double> steps = header.numbers({"space directions"}, 9);
  if (steps.empty()) {
    const std::vector<double> spacings = header.numbers({"spacings"}, header.whole("dimension", 3, 3));
    file.has_directions = false;
    file.has_spacing =
        !spacings.empty() && !std::isnan(spacings[axes[0]] + spacings[axes[1]] + spacings[axes[2]]);
    Vec3 spacing{1, 1, 1};
    for (int axis = 0; file.has_spacing && axis < 3; ++axis) {
      spacing[axis] = spacings[axes[axis]] * nrrd_unit_m(header, "units", axes[axis]);
    }
    file.grid = upright_grid(file.grid.shape, spacing, "RAS");
    return;
  }
  const std::map<std::string, Vec3> signs{{"rightanteriorsuperior", {1, 1, 1}},   {"ras", {1, 1, 1}},
                                          {"leftanteriorsuperior", {-1, 1, 1}},   {"las", {-1, 1, 1}},
                                          {"leftposteriorsuperior", {-1, -1, 1}}, {"lps", {-1, -1, 1}}};
  const auto space = signs.find(bare_letters(header.find({"space"}).value_or("")));
  file.has_directions = space != signs.end();
  const std::vector<double> origin = header.numbers({"space origin"}, 3);
  for (std::size_t along = 0; along < 3; ++along) {
    const double scale =
        nrrd_unit_m(header, "space units", along) * (file.has_directions ? space->second[along] : 1);
    for (std::size_t axis = 0; axis < 3; ++axis)
      file.grid.steps_m[axis][along] = steps[3 * axis + along] * scale;
    if (!origin.empty() && !std::isnan(origin[along])) file.grid.origin_m[along] = origin[along] * scale;
  }
}

/// Slicer before 4.11 gave each segment a layer of its own, and no value.
void read_slicer_segments(const HeaderText& header, VoxelFile& file) {
  for (int number = 0;; ++number) {
    const auto field = [number](const char* name) { return fmt::format("Segment{}_{}", number, name); };
    const std::optional<std::string> name = header.find({field("Name"), field("ID")});
    if (!name) break;
    const std::int64_t layer = header.whole(field("Layer"), 0, file.layers > 1 ? number : 0);
    if (layer >= file.layers)
      header.refuse(field("Layer"), fmt::format("is past the {} layers", file.layers));
    const std::int64_t value = header.whole(field("LabelValue"), 1, 1);
    if (file.layers > 1) {
      file.segments.push_back({static_cast<int>(layer), value, printable(*name)});
    } else {
      file.names.try_emplace(value, printable(*name));
    }
    file.format = "3D Slicer segmentation";
  }
}

StoredVoxels nrrd_storage(HeaderText& header, const VoxelFile& file) {
  StoredVoxels stored{.files = {file.path}, .type = nrrd_voxel_type(header), .offset = header.bytes_read()};
  const std::string encoding = bare_letters(header.require("encoding"));
  if (encoding == "gz" || encoding == "gzip") {
    stored.packing = Packing::deflate;
  } else if (encoding == "bz2" || encoding == "bzip2") {
    stored.packing = Packing::bzip2;
  } else if (encoding == "txt" || encoding == "text" || encoding == "ascii") {
    stored.encoding = VoxelEncoding::decimal;
  } else if (encoding == "hex") {
    stored.encoding = VoxelEncoding::hexadecimal;
  } else if (encoding != "raw") {
    header.refuse("encoding", "is none of raw, gzip, bzip2, ascii and hex");
  }
  if (voxel_bytes(stored.type) > 1 && stored.encoding != VoxelEncoding::decimal) {
    const std::string endian = bare_letters(header.require("endian"));
    if (endian != "big" && endian != "little") header.refuse("endian", "is neither big nor little");
    stored.big_endian = endian == "big";
  }
  stored.skipped_lines = header.whole("line skip", 0, 0);
  stored.skipped_bytes = header.whole("byte skip", -1, 0);
  if (header.find({"data file"})) {
    stored.files = header.data_files("data file", file.grid.shape[2]);
    stored.offset = 0;
  }
  return stored;
}

}  // namespace

VoxelFile open_nrrd(const std::filesystem::path& file) {
  HeaderText header(file);
  read_nrrd_fields(file, header);
  VoxelFile opened{.path = file, .format = "NRRD"};
  place_nrrd_grid(header, read_nrrd_shape(header, opened), opened);
  read_slicer_segments(header, opened);
  read_voxels_from(nrrd_storage(header, opened), opened);
  return opened;
}

}  // namespace endorange
