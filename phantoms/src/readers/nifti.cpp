// NIfTI-1 and -2, whole or as a pair, and Analyze 7.5. nifti_clib is not used: it allocates whatever a header
// asks for, and fills a short file up with zeros.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "endorange/support/constants.hpp"
#include "endorange/support/text.hpp"
#include "endorange/support/vectors.hpp"
#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"
#include "readers/stored_voxels.hpp"

namespace endorange {
namespace {

namespace fs = std::filesystem;

struct NiftiField {
  std::size_t offset;
  VoxelType type;
};

/// Where nifti1.h and nifti2.h put the fields, under their names there.
struct NiftiLayout {
  char version;
  std::size_t bytes;
  std::size_t magic;
  NiftiField dim, datatype, pixdim, vox_offset, scl, xyzt_units, form_codes, quatern, srow;
};

constexpr std::array<NiftiLayout, 2> nifti_layouts = [] {
  using enum VoxelType;
  return std::array<NiftiLayout, 2>{{{'1',
                                      348,
                                      344,
                                      {40, int16},
                                      {70, int16},
                                      {76, float32},
                                      {108, float32},
                                      {112, float32},
                                      {123, uint8},
                                      {252, int16},
                                      {256, float32},
                                      {280, float32}},
                                     {'2',
                                      540,
                                      4,
                                      {16, int64},
                                      {12, int16},
                                      {104, float64},
                                      {168, int64},
                                      {176, float64},
                                      {500, int32},
                                      {344, int32},
                                      {352, float64},
                                      {400, float64}}}};
}();

struct NiftiHeader {
  NiftiLayout at;
  std::string_view bytes;
  bool big_endian = false;

  /// Element `index` of the array that starts at the field.
  [[nodiscard]] double operator()(NiftiField field, std::size_t index = 0) const {
    return visit_voxel_type(field.type, [&]<class Number>(Number /*zero*/) {
      std::array<char, sizeof(Number)> stored{};
      bytes.copy(stored.data(), stored.size(), field.offset + index * stored.size());
      if (big_endian != (std::endian::native == std::endian::big)) std::ranges::reverse(stored);
      return static_cast<double>(std::bit_cast<Number>(stored));
    });
  }
  [[nodiscard]] bool is_analyze() const {
    return bytes[at.magic] != 'n' || bytes[at.magic + 2] != at.version;
  }
  [[nodiscard]] bool has_data() const { return !is_analyze() && bytes[at.magic + 1] == '+'; }
};

VoxelType nifti_voxel_type(const fs::path& file, double code) {
  using enum VoxelType;
  const std::map<double, VoxelType> types{{2, uint8},    {4, int16},    {8, int32},    {16, float32},
                                          {64, float64}, {256, int8},   {512, uint16}, {768, uint32},
                                          {1024, int64}, {1280, uint64}};
  if (!types.contains(code)) {
    refuse_file(file, fmt::format("the voxels have the data type {}, which is no single real number", code),
                "give one label or one CT number in each voxel");
  }
  return types.at(code);
}

VoxelIndex nifti_shape(const fs::path& file, const NiftiHeader& header) {
  const double rank = header(header.at.dim);
  if (rank < 1 || rank > 7) refuse_file(file, fmt::format("the header gives {} dimensions", rank));
  std::vector<double> sizes;
  for (int axis = 1; axis <= rank; ++axis) sizes.push_back(header(header.at.dim, axis));
  while (sizes.size() > 3 && sizes.back() == 1) sizes.pop_back();
  return checked_shape(file, sizes);
}

/// `direction` turned by the unit quaternion that has this vector part.
Vec3 turned_by_quaternion(const Eigen::Vector3d& direction, Eigen::Vector3d part) {
  constexpr double rounding = 1e-7;  // Of a half turn in single precision.
  const double real_squared = 1 - part.squaredNorm();
  if (real_squared < rounding) part = unit_vector(part);
  const Eigen::Vector3d twice = 2 * part.cross(direction);
  return as_vec3(direction + (real_squared < rounding ? 0 : std::sqrt(real_squared)) * twice +
                 part.cross(twice));
}

/// In voxels, for a header with neither form: where SPM's field says, or else the middle, as in nibabel.
Vec3 origin_without_form(const NiftiHeader& header, const VoxelIndex& shape) {
  constexpr NiftiField spm_origin{253, VoxelType::int16};
  Vec3 stated{};
  Vec3 middle{};
  bool is_stated = header.is_analyze();
  for (int axis = 0; axis < 3; ++axis) {
    stated[axis] = header(spm_origin, axis);
    middle[axis] = (shape[axis] - 1) / 2.0;
    is_stated = is_stated && stated[axis] > -shape[axis] && stated[axis] < 2 * shape[axis];
  }
  return is_stated && stated != Vec3{} ? as_vec3(as_vector(stated) - Eigen::Vector3d::Ones()) : middle;
}

/// The sform comes before the qform, as in nibabel.
void place_nifti_grid(const NiftiHeader& header, VoxelFile& file) {
  const NiftiLayout& at = header.at;
  const int unit = header.is_analyze() ? 0 : static_cast<int>(header(at.xyzt_units)) & 7;
  const double unit_m = unit == 1 ? 1 : unit == 3 ? 1e-6 : millimetre;
  const auto three = [&](NiftiField field, std::size_t first, std::size_t stride) {
    return Vec3{header(field, first), header(field, first + stride), header(field, first + 2 * stride)};
  };
  const auto lengths_m = [&](NiftiField field, std::size_t first, std::size_t stride) {
    return as_vec3(as_vector(three(field, first, stride)) * unit_m);
  };
  VoxelGrid& grid = file.grid;
  if (!header.is_analyze() && header(at.form_codes, 1) > 0) {
    for (int axis = 0; axis < 3; ++axis) grid.steps_m[axis] = lengths_m(at.srow, axis, 4);
    grid.origin_m = lengths_m(at.srow, 3, 4);
    return;
  }
  Vec3 spacing = lengths_m(at.pixdim, 1, 1);
  for (double& length_m : spacing) length_m = std::abs(length_m);
  file.has_spacing = std::ranges::min(spacing) > 0;
  file.has_directions = !header.is_analyze() && header(at.form_codes, 0) > 0;
  if (!file.has_spacing) spacing = {millimetre, millimetre, millimetre};
  if (!file.has_directions) {
    grid = upright_grid(grid.shape, spacing, "LAS");
    grid.origin_m = as_vec3(-as_vector(position_m(grid, origin_without_form(header, grid.shape))));
    return;
  }
  grid = upright_grid(grid.shape, spacing, header(at.pixdim) < 0 ? "RAI" : "RAS");
  for (Vec3& step_m : grid.steps_m)
    step_m = turned_by_quaternion(as_vector(step_m), as_vector(three(at.quatern, 0, 1)));
  grid.origin_m = lengths_m(at.quatern, 3, 1);
}

/// From the XML that TotalSegmentator and Connectome Workbench put after the header:
/// <Label Key="1" ...><![CDATA[spleen]]></Label>.
LabelTexts names_in_extensions(std::string_view text) {
  constexpr std::size_t longest_element = 1000;
  const auto between = [](std::string_view within, std::string_view open, std::string_view close) {
    const std::size_t start = within.find(open);
    if (start == std::string_view::npos) return std::string_view();
    within.remove_prefix(start + open.size());
    return within.substr(0, within.find(close));
  };
  LabelTexts names;
  for (auto at = text.find("<Label "); at != std::string_view::npos; at = text.find("<Label ", at + 1)) {
    const std::string_view element = between(text.substr(at, longest_element), "<Label", "</Label>");
    const std::string_view quoted = between(element, "<![CDATA[", "]]>");
    if (const auto label = whole_number_in(between(element, "Key=\"", "\""))) {
      names[*label] = printable(quoted.empty() ? between(element, ">", "<") : quoted);
    }
  }
  return names;
}

fs::path other_of_pair(const fs::path& file, const std::string& ending) {
  const auto other = file_beside(file, {ending, ending + ".gz"});
  if (!other) {
    refuse_file(file, fmt::format("there is no {}{} beside it", bare_name(file), ending),
                "keep the .hdr and the .img together; for a raw file, state body.shape and body.spacing_mm");
  }
  return *other;
}

std::string unpacked_start(const fs::path& file, std::size_t most_bytes) {
  std::string bytes(most_bytes, '\0');
  bytes.resize(ByteStream(file, 0, packing_of(file)).read(bytes));
  return bytes;
}

VoxelFile open_nifti_with(const fs::path& path, const NiftiHeader& header) {
  constexpr std::size_t max_header_bytes = 16'000'000;
  if (header.bytes.size() < header.at.bytes)
    refuse_file(path, "the file is cut short: it ends within its header");
  VoxelFile file{.path = path,
                 .format = header.is_analyze() ? "Analyze 7.5" : fmt::format("NIfTI-{}", header.at.version)};
  file.grid.shape = nifti_shape(path, header);
  place_nifti_grid(header, file);
  if (const double slope = header(header.at.scl); std::isfinite(slope) && slope != 0) {
    file.slope = slope;
    file.intercept = std::isfinite(header(header.at.scl, 1)) ? header(header.at.scl, 1) : 0;
  }
  const double stated_offset = header(header.at.vox_offset);
  if (!(stated_offset >= 0 && stated_offset <= max_header_bytes)) {
    refuse_file(path, fmt::format("the header puts the voxels at byte {:g}", stated_offset));
  }
  const auto offset =
      std::max(static_cast<std::size_t>(stated_offset), header.has_data() ? header.at.bytes + 4 : 0);
  file.names = names_in_extensions(unpacked_start(path, header.has_data() ? offset : max_header_bytes));

  const fs::path data = header.has_data() ? path : other_of_pair(path, ".img");
  read_voxels_from(
      {.files = {data},
       .type = nifti_voxel_type(path, header(header.at.datatype)),
       .big_endian = header.big_endian,
       .packing = header.has_data() || data.extension() == ".gz" ? packing_of(data) : Packing::none,
       .skipped_bytes = static_cast<std::int64_t>(offset)},
      file);
  return file;
}

}  // namespace

VoxelFile open_nifti(const fs::path& file) {
  const bool is_data = boost::algorithm::iends_with(file.native(), ".img") ||
                       boost::algorithm::iends_with(file.native(), ".img.gz");
  const fs::path path = is_data ? other_of_pair(file, ".hdr") : file;
  const std::string start = unpacked_start(path, nifti_layouts.back().bytes);
  for (const NiftiLayout& layout : nifti_layouts) {
    for (const bool big_endian : {false, true}) {
      const NiftiHeader header{layout, start, big_endian};
      if (header({0, VoxelType::int32}) == static_cast<double>(layout.bytes))
        return open_nifti_with(path, header);
    }
  }
  refuse_file(path, "the file does not start with a NIfTI header");
}

}  // namespace endorange
