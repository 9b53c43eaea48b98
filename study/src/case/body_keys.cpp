#include <boost/algorithm/string/predicate.hpp>

#include "case/keys.hpp"
#include "endorange/phantoms/body.hpp"
#include "endorange/support/constants.hpp"

namespace endorange {
namespace {

/// A known tissue, read as the name under which it is defined.
struct TissueNameFormat : format::Text {
  std::span<const Tissue> own;

  [[nodiscard]] std::string read(const CaseValue& value) const {
    try {
      return find_tissue(Text::read(value), own, {}).name;
    } catch (const InputError& error) {
      throw format::BadValue(error.faults().front().problem, error.faults().front().remedy);
    }
  }
};

/// The names of the tables [tissues.NAME]. They are written as tables of their own, so not here.
struct OwnTissueNamesFormat {
  [[nodiscard]] static std::vector<std::string> read(const CaseValue& value) {
    if (value.type != CaseValue::Type::table) throw format::BadValue("this is not a table of tissues");
    std::vector<std::string> names;
    for (const CaseValue& item : value.items) names.push_back(item.name);
    format::check_count(static_cast<double>(names.size()), 0, 1000);
    return names;
  }
  [[nodiscard]] static std::string write(const std::vector<std::string>& /*names*/) { return {}; }
  [[nodiscard]] static std::string describe() { return "a table [tissues.NAME] for each"; }
};

void check_own_tissue_name(KeyTable& tissues, const std::string& name, std::span<const Tissue> earlier) {
  const auto is_named = [&name](std::string_view other) { return boost::algorithm::iequals(name, other); };
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    tissues.refuse(name, "this cannot be a tissue's name", "use only the letters a to z, digits, _ and -");
  } else if (std::ranges::any_of(std::array{"air", "internal_air", "insulation", "metal"}, is_named)) {
    tissues.refuse(name, "this name is reserved", "choose another");
  } else if (std::ranges::any_of(earlier, is_named, &Tissue::name)) {
    tissues.refuse(name, "this tissue is defined twice, since names ignore letter case", "rename one");
  }
}

void define_own_tissue_keys(KeyTable& root, std::vector<Tissue>& own) {
  std::vector<std::string> names;
  root.key("tissues", names, OwnTissueNamesFormat{},
           "your own, each [tissues.NAME] with relative_permittivity and conductivity_s_per_m");
  if (names.empty()) return;
  KeyTable tissues = root.table("tissues", Stage::simulate);
  for (const std::string& name : names) {
    check_own_tissue_name(tissues, name, own);
    Tissue& tissue = own.emplace_back(Tissue{.name = name});
    KeyTable table = tissues.table(name);
    table.required_key("relative_permittivity", tissue.eps_inf,
                       format::Number{.low = 1, .high = 1e4, .if_too_low = "waves would outrun light"},
                       "the same at every frequency");
    table.required_key("conductivity_s_per_m", tissue.conductivity_s_per_m,
                       format::Number{.high = 1e4, .if_too_low = "the tissue would create energy"},
                       "the same at every frequency");
  }
}

/// Reports the faults between keys, leaving out those that only repeat that a key was refused.
void check_whole_body(KeyTable& table, const BodySettings& body, std::span<const Tissue> own,
                      std::span<const std::string> refused) {
  table.collect([&] {
    try {
      std::ignore = make_body(body, own, Box{});
    } catch (const InputError& error) {
      std::vector<Fault> faults = error.faults();
      std::erase_if(faults, [refused](const Fault& fault) {
        return std::ranges::find(refused, fault.place) != refused.end();
      });
      throw_if_any(std::move(faults));
    }
  });
}

void define_kind_keys(KeyTable& table, LayerSettings& body, std::span<const Tissue> own) {
  std::vector<std::string> refused;
  const auto define_layer = [&](KeyTable& row, Layer& layer) {
    if (!row.required_key("tissue", layer.tissue, TissueNameFormat{{}, own}, "as `endorange tissue` lists")) {
      refused.push_back(row.path("tissue"));
    }
    const format::Number thickness{
        .unit = millimetre, .high = max_layer_thickness_m / millimetre, .above_low = true};
    if (!row.key("thickness_mm", layer.thickness_m, thickness, ""))
      refused.push_back(row.path("thickness_mm"));
  };
  if (!table.rows("layers", body.layers, max_body_layers, "from the skin inwards; the last has no thickness",
                  define_layer)) {
    refused.push_back(table.path("layers"));
  }
  check_whole_body(table, body, own, refused);
}

void define_fat_key(KeyTable& table, std::string& fat_tissue, std::span<const Tissue> own) {
  table.key("fat_tissue", fat_tissue, TissueNameFormat{{}, own},
            "fat has a permittivity near 5, and fat_infiltrated near 10");
}

void define_kind_keys(KeyTable& table, TorsoSettings& body, std::span<const Tissue> own) {
  bool all_read = true;
  for (const TorsoDimension& dimension : torso_dimensions()) {
    all_read &=
        table.key(dimension.key, body.*dimension.length_m,
                  format::Number{millimetre, dimension.least_mm, dimension.most_mm}, dimension.meaning);
  }
  define_fat_key(table, body.fat_tissue, own);
  // A refused length keeps its default, and the others need not fit that.
  if (all_read) check_whole_body(table, body, own, {});
}

/// The file is not opened here: the later stages read the case too, and do without it.
void define_kind_keys(KeyTable& table, VoxelSettings& body, std::span<const Tissue> own) {
  constexpr int most = 100'000;
  table.required_key("file", body.file, format::File{}, "AustinMan's or AustinWoman's zip of PNG slices");
  table.key("slice", body.slice, format::Whole{-most, most}, "the number in the picture's name");
  table.key("row", body.row, format::Whole{0, most}, "of pixels, from 0 at the top; left out, 370 mm down");
  define_fat_key(table, body.fat_tissue, own);
}

}  // namespace

void define_body_keys(KeyTable& root, FieldSettings& fields) {
  enum class Kind { layers, torso, voxels };
  const format::Choice<Kind> kinds{
      {"layers", Kind::layers}, {"torso", Kind::torso}, {"voxels", Kind::voxels}};
  KeyTable table = root.table("body", Stage::simulate);
  define_own_tissue_keys(root, fields.own_tissues);
  Kind kind{};
  if (!table.required_key("kind", kind, kinds, "flat layers, the built-in torso, or voxels from a file")) {
    table.skip_other_keys();
    return;
  }
  if (kind == Kind::torso) fields.body = TorsoSettings{};
  if (kind == Kind::voxels) fields.body = VoxelSettings{};
  std::visit([&](auto& body) { define_kind_keys(table, body, fields.own_tissues); }, fields.body);
}

}  // namespace endorange
