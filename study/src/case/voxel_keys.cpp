#include "case/voxel_keys.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>

#include "case/body_hooks.hpp"
#include "endorange/phantoms/voxel_survey.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

struct VoxelShapeFormat {
  [[nodiscard]] static std::array<int, 3> read(const CaseValue& value) {
    if (value.type != CaseValue::Type::list || value.items.size() != 3) {
      throw format::BadValue(toml_text(value) + " is not a list of 3 numbers");
    }
    std::array<int, 3> shape{};
    for (int axis = 0; axis < 3; ++axis)
      shape[axis] = static_cast<int>(format::Whole{1, 1'000'000'000}.read(value.items[axis]));
    return shape;
  }
  [[nodiscard]] static std::string write(const std::array<int, 3>& shape) {
    return fmt::format("[{}]", fmt::join(shape, ", "));
  }
  [[nodiscard]] static std::string describe() {
    return "three whole numbers, the axis that runs fastest first";
  }
};

struct AxisLettersFormat : format::Text {
  [[nodiscard]] static std::string read(const CaseValue& value) {
    std::string letters = boost::algorithm::to_upper_copy(Text::read(value));
    const auto is_named = [&](const char* pair) { return letters.find_first_of(pair) != std::string::npos; };
    if (letters.size() != 3 || !std::ranges::all_of(std::array{"RL", "AP", "SI"}, is_named)) {
      throw format::BadValue(toml_text(value) + " does not name three axes");
    }
    return letters;
  }
  [[nodiscard]] static std::string describe() {
    return "where each axis points, as R or L (right, left), A or P (front, back) and S or I (head, feet), "
           "such as \"LPS\"";
  }
};

struct DirectionFormat {
  static constexpr format::Coordinates<3> numbers{{.low = -1e6, .high = 1e6}};

  [[nodiscard]] static format::Choice<Vec3> names() {
    return {{"front", {0, 1, 0}}, {"back", {0, -1, 0}}, {"left", {-1, 0, 0}},
            {"right", {1, 0, 0}}, {"head", {0, 0, 1}},  {"feet", {0, 0, -1}}};
  }
  [[nodiscard]] static Vec3 read(const CaseValue& value) {
    const Vec3 direction = value.type == CaseValue::Type::text ? names().read(value) : numbers.read(value);
    if (std::hypot(direction[0], direction[1], direction[2]) < 1e-9)
      throw format::BadValue("this points nowhere");
    return direction;
  }
  [[nodiscard]] static std::string write(const Vec3& direction) {
    const bool is_axis =
        std::ranges::count(direction, 0.0) == 2 && std::abs(direction[0] + direction[1] + direction[2]) == 1;
    return is_axis ? names().write(direction) : numbers.write(direction);
  }
  [[nodiscard]] static std::string describe() { return "[right, front, head], or " + names().describe(); }
};

struct WayOutFormat {
  [[nodiscard]] static WayOut read(const CaseValue& value) {
    return boost::algorithm::iequals(value.text, "nearest") ? WayOut{} : WayOut{DirectionFormat::read(value)};
  }
  [[nodiscard]] static std::string write(const WayOut& way) {
    return way.direction ? DirectionFormat::write(*way.direction) : toml_string("nearest");
  }
  [[nodiscard]] static std::string describe() { return "\"nearest\", " + DirectionFormat::describe(); }
};

struct OrganFormat : format::Text {
  [[nodiscard]] static std::string read(const CaseValue& value) {
    return value.integer ? std::to_string(*value.integer) : Text::read(value);
  }
  [[nodiscard]] static std::string describe() { return "a label's name in quotes, or its number"; }
};

struct LabelNamesFormat {
  using Names = decltype(VoxelSettings::names)::value_type;

  [[nodiscard]] static Names read(const CaseValue& value) {
    if (boost::algorithm::iequals(value.text, "austinman")) return BuiltInNames::austinman;
    if (boost::algorithm::iequals(value.text, "totalsegmentator")) return BuiltInNames::totalsegmentator;
    return format::File::read(value);
  }
  [[nodiscard]] static std::string write(const Names& names) {
    if (const auto* file = std::get_if<std::filesystem::path>(&names)) return format::File::write(*file);
    return toml_string(std::get<BuiltInNames>(names) == BuiltInNames::austinman ? "austinman"
                                                                                : "totalsegmentator");
  }
  [[nodiscard]] static std::string describe() {
    return R"("austinman", "totalsegmentator" or a file's path in quotes)";
  }
};

struct LabelMappingFormat {
  using Mapping = decltype(VoxelSettings::mapping)::value_type;

  [[nodiscard]] static Mapping read(const CaseValue& value) {
    if (value.type != CaseValue::Type::table) return format::File::read(value);
    LabelTexts tissues;
    for (const CaseValue& item : value.items) {
      std::int64_t label = 0;
      const char* end = item.name.data() + item.name.size();
      const auto result = std::from_chars(item.name.data(), end, label);
      if (result.ec != std::errc{} || result.ptr != end ||
          !tissues.emplace(label, format::Text::read(item)).second) {
        throw format::BadValue(toml_string(item.name) + " is not a label's number, or repeats one");
      }
    }
    return tissues;
  }
  [[nodiscard]] static std::string write(const Mapping& mapping) {
    if (const auto* file = std::get_if<std::filesystem::path>(&mapping)) return format::File::write(*file);
    std::vector<std::string> items;
    for (const auto& [label, tissue] : std::get<LabelTexts>(mapping))
      items.push_back(fmt::format("{} = {}", label, toml_string(tissue)));
    return fmt::format("{{ {} }}", fmt::join(items, ", "));
  }
  [[nodiscard]] static std::string describe() {
    return R"(a CSV file's path in quotes, or a table such as { 1 = "skin_dry", 2 = "fat" })";
  }
};

void define_layout_keys(KeyTable& table, VoxelLayout& layout) {
  using enum VoxelType;
  const format::Choice<VoxelType> types{
      {"uint8", uint8}, {"int8", int8},     {"uint16", uint16}, {"int16", int16},     {"uint32", uint32},
      {"int32", int32}, {"uint64", uint64}, {"int64", int64},   {"float32", float32}, {"float64", float64}};
  table.key("spacing_mm", layout.spacing_m, format::Coordinates<3>{{millimetre, 0.001, 100}, true},
            "of the voxels, if the file does not say");
  table.key("axes", layout.axes, AxisLettersFormat{},
            "where the file's axes point, if it does not say: \"LPS\"");
  table.key("shape", layout.shape, VoxelShapeFormat{}, "of a raw file, the axis that runs fastest first");
  table.key("value_type", layout.type, types, "of a raw file's voxels");
  table.key("big_endian", layout.big_endian, format::Flag{}, "whether a raw file has the high byte first");
  table.key("header_bytes", layout.header_bytes, format::Whole{0, 1'000'000'000}, "to skip in a raw file");
  table.key("dataset", layout.dataset, format::Text{}, "of an HDF5 file");
  if (!layout.shape) {
    table.idle({"value_type", "big_endian", "header_bytes"},
               {"it describes a raw file, which also needs its shape", "add shape = [x, y, z]"});
  }
  if (layout.type == uint8 || layout.type == int8)
    table.idle({"big_endian"}, {"each voxel has one byte", "give the file's body.value_type"});
}

constexpr int austin_chest_slice = 1427;

/// Whether to enter the body as AustinMan is, over the heart. The labels' tissues have no say in that.
bool defaults_to_chest_slice(KeyTable& table, const std::filesystem::path& file) {
  const auto is_given = [&table](const char* key) { return table.given(key); };
  if (is_given("slice") || is_given("row")) return true;
  if (!boost::algorithm::iequals(file.extension().string(), ".zip") ||
      std::ranges::any_of(
          std::array{"skin_point_mm", "implant_mm", "organ", "way_out", "up", "spacing_mm", "axes"},
          is_given)) {
    return false;
  }
  try {
    return stack_has_picture(file, austin_chest_slice);
  } catch (const InputError&) {
    // Stored results outlive their zip. The stages that need it report its faults.
    return !is_given("names") && !is_given("mapping");
  }
}

void define_picture_site_keys(KeyTable& table, VoxelSettings& body) {
  constexpr int most = 1'000'000;
  if (defaults_to_chest_slice(table, body.file)) body.slice = austin_chest_slice;
  table.key("slice", body.slice, format::Whole{-most, most},
            "of PNG slices: the number in the picture's name");
  table.key("row", body.row, format::Whole{0, most}, "of pixels, from 0 at the top; left out, 370 mm down");
}

void define_site_keys(KeyTable& table, VoxelSettings& body) {
  const format::Coordinates<3> point{{millimetre, -1e6, 1e6}};
  VoxelSite& site = body.site;
  table.key("organ", site.organ, OrganFormat{}, "in which the implant lies");
  table.key("implant_mm", site.implant_point_m, point, "or the implant's point: [right, front, head]");
  table.key("skin_point_mm", site.skin_point_m, point, "or the point of the skin above it");
  table.key("way_out", site.way_out, WayOutFormat{},
            "from the implant to the receivers; left out, the nearest");
  table.key("up", site.up, DirectionFormat{}, "what +y is nearest to; left out, the head");
  define_picture_site_keys(table, body);
  const char* first = body.slice ? table.given("slice") ? "slice" : "row" : nullptr;
  for (const std::string_view key : {"organ", "implant_mm", "skin_point_mm", "way_out", "up"}) {
    if (!table.given(key) || (!body.slice && (key == "way_out" || key == "up"))) continue;
    if (first != nullptr)
      table.refuse(key, fmt::format("the implant is already placed by {}", table.path(first)),
                   "remove one of them");
    if (first == nullptr) first = key.data();
  }
}

void define_wall_keys(KeyTable& table, VoxelSettings& body) {
  std::optional<double> muscle_m;
  std::optional<double> fat_m;
  const format::Number thickness{millimetre, 0, 200};
  table.key("wall_muscle_mm", muscle_m, thickness, "for organ labels with no body: muscle around their hull");
  table.key("wall_fat_mm", fat_m, thickness, "and fat around that, under the skin");
  if (table.given("wall_muscle_mm") != table.given("wall_fat_mm")) {
    table.refuse(table.given("wall_fat_mm") ? "wall_muscle_mm" : "wall_fat_mm",
                 "a wall needs both its thicknesses", "give wall_muscle_mm and wall_fat_mm; either may be 0");
  }
  if (!muscle_m || !fat_m) return;
  body.wall = {*muscle_m, *fat_m};
  body.skin_m = 2 * millimetre;
}

}  // namespace

void define_voxel_keys(KeyTable& table, VoxelSettings& body) {
  table.required_key("file", body.file, format::File{}, "a segmented body, or a CT");
  table.key("organ_labels", body.organ_labels, format::File{}, "the segmentation of a CT");
  table.key("names", body.names, LabelNamesFormat{}, "of the labels, if the file has none");
  table.key("mapping", body.mapping, LabelMappingFormat{},
            "tissues by label, as `endorange phantom` writes them");
  define_site_keys(table, body);
  define_wall_keys(table, body);
  if (table.key("skin_mm", body.skin_m, format::Number{millimetre, 0, 10},
                "a skin in place of the file's; left out, 2 for a CT or a wall") &&
      body.skin_m > 0.0 && body.skin_m < 0.5 * millimetre) {
    table.refuse("skin_mm", "a skin this thin would have holes", "give 0.5 or more, or 0 to add none");
  }
  table.key("fat_below_hu", body.ct.fat_below_hu, format::Number{.low = -500, .high = 50}, "in a CT");
  table.key("bone_above_hu", body.ct.bone_above_hu, format::Number{.low = 50, .high = 30'000}, "in a CT");
  table.key("extend_cut_faces", body.extend_cut_faces, format::Flag{},
            "the body goes on where the volume cuts it");
  table.key("allow_bare_organs", body.allow_bare_organs, format::Flag{},
            "accept organs with only air around them");
  define_layout_keys(table, body.layout);
  if (body.slice) {
    table.idle({"extend_cut_faces", "wall_muscle_mm", "wall_fat_mm", "allow_bare_organs"},
               {"a body that is entered by slice and row stays as its pictures are",
                "place the implant by a point or an organ"});
  }
}

}  // namespace endorange
