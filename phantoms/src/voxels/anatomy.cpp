#include "voxels/anatomy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "endorange/support/table_cells.hpp"
#include "endorange/support/text.hpp"
#include "readers/formats.hpp"
#include "readers/label_names.hpp"
#include "voxels/read_labels.hpp"
#include "voxels/tissue_names.hpp"

namespace endorange {
namespace {

/// AustinMan's files carry no names. Its skin's number, among its other numbers alone, gives it away.
bool has_austin_labels(const LabelVolume& volume) {
  constexpr std::int64_t austin_skin = 204;
  const LabelTexts austin = built_in_label_names(BuiltInNames::austinman);
  const auto is_known = [&](std::int64_t label) { return austin.contains(label); };
  return std::ranges::count(volume.labels(), austin_skin) > 0 &&
         std::ranges::all_of(volume.labels(), is_known);
}

/// The case's, or else the file's own, or else those of a table that shares its name.
LabelNames names_of_labels(VoxelFile& file, const LabelVolume& volume, const VoxelSettings& settings) {
  if (settings.names) {
    const auto* built_in = std::get_if<BuiltInNames>(&*settings.names);
    return built_in != nullptr ? LabelNames{built_in_label_names(*built_in)}
                               : read_label_names(std::get<std::filesystem::path>(*settings.names));
  }
  if (!file.names.empty()) return {.names = file.names, .came_with_file = true};
  if (const auto table = file_beside(
          file.path, {"_materials.txt", "_ColorTable.ctbl", ".ctbl", "_ColorTable.csv", ".csv"})) {
    try {
      LabelNames found = read_label_names(*table);
      found.came_with_file = true;
      file.notes.push_back(fmt::format("the labels' names are from {}", table->filename().string()));
      return found;
    } catch (const InputError& error) {
      const Fault& fault = error.faults().front();
      file.notes.push_back(fmt::format("no names were taken from {}: {}", fault.place, fault.problem));
    }
  }
  if (!settings.slice && !has_austin_labels(volume)) return {};
  file.notes.emplace_back("the labels are taken as AustinMan's");
  return {built_in_label_names(BuiltInNames::austinman)};
}

std::map<std::int64_t, MappedLabel> users_mapping(const VoxelSettings& settings,
                                                  std::span<const Tissue> known) {
  std::map<std::int64_t, MappedLabel> rows;
  if (!settings.mapping) return rows;
  if (const auto* tissues = std::get_if<LabelTexts>(&*settings.mapping)) {
    for (const auto& [label, tissue] : *tissues) rows[label] = {"", tissue, "body.mapping"};
  } else {
    rows = read_label_mapping(std::get<std::filesystem::path>(*settings.mapping));
  }
  std::vector<Fault> faults;
  for (auto& [label, row] : rows) {
    if (row.tissue.empty()) continue;
    const std::string tissue = tissue_of_exact_name(row.tissue, known);
    try {
      row.tissue = tissue.empty() ? find_tissue(row.tissue, known, row.place).name : tissue;
    } catch (const InputError& error) {
      faults.push_back(error.faults().front());
    }
  }
  throw_if_any(std::move(faults));
  return rows;
}

/// A material whose name is a tissue's is that tissue, since gprMax lists often hold for one frequency only.
void adopt_materials(LabelNames& names, const VoxelSettings& settings, std::vector<Tissue>& known) {
  const std::vector<Tissue> own = known;
  for (auto& [label, material] : names.materials) {
    if (!tissue_of_exact_name(material.name, own).empty()) continue;
    const auto is_namesake = [&name = material.name](const Tissue& other) {
      return bare_letters(other.name) == bare_letters(name);
    };
    if (bare_letters(material.name).empty() || std::ranges::any_of(known, is_namesake)) {
      material.name += fmt::format("_{}", label);
    }
    names.names[label] = material.name;
    material.permittivity_scale = settings.permittivity_scale;
    material.conductivity_scale = settings.conductivity_scale;
    known.push_back(material);
  }
}

/// Labels shift when a mask or a segment is added or removed, and an older mapping then fits other
/// structures.
void check_mapping_is_current(const std::map<std::int64_t, MappedLabel>& mapping, const LabelTexts& names) {
  // A written table puts an apostrophe before a name that starts like a formula.
  const auto key = [](const std::string& name) {
    return name_key(printable(name.substr(name.starts_with('\'') ? 1 : 0)));
  };
  std::vector<Fault> faults;
  for (const auto& [label, row] : mapping) {
    const auto own = names.find(label);
    if (row.name.empty() || own == names.end() || own->second.empty() || key(row.name) == key(own->second))
      continue;
    faults.push_back({row.place,
                      fmt::format("label {} is {} here, but {} in the body's file", label,
                                  shown_text(row.name), shown_text(own->second)),
                      "if the labels have changed, write a new mapping with `endorange phantom FILE -o DIR`; "
                      "if the row is right, empty its name"});
  }
  throw_if_any(std::move(faults));
}

/// Adds the tissues that the file's materials define to `known`.
std::vector<LabelFacts> map_labels(VoxelFile& file, const LabelVolume& volume, const VoxelSettings& settings,
                                   std::vector<Tissue>& known) {
  LabelNames names = names_of_labels(file, volume, settings);
  adopt_materials(names, settings, known);
  std::map<std::int64_t, MappedLabel> mapping = users_mapping(settings, known);
  if (names.came_with_file) check_mapping_is_current(mapping, names.names);
  const bool whole_organs = settings.organ_labels || file.is_masks || names_whole_organs(names.names);
  std::vector<LabelFacts> parts;
  for (std::size_t part = 0; part < volume.labels().size(); ++part) {
    const std::int64_t label = volume.labels()[part];
    const MappedLabel& row = mapping[label];
    LabelFacts& facts = parts.emplace_back(LabelFacts{
        label, volume.counts()[part], row.name.empty() ? names.names[label] : row.name, row.tissue});
    if (!facts.tissue.empty()) continue;
    facts.tissue = names.are_materials ? tissue_of_exact_name(facts.name, known)
                                       : tissue_of_structure(facts.name, known, whole_organs);
    if (part != background_part) continue;
    if (facts.tissue.empty()) facts.tissue = "air";
    facts.is_unlabelled = facts.tissue == "air" && bare_letters(facts.name).find("air") == std::string::npos;
  }
  return parts;
}

Anatomy load_ct(VoxelFile file, const VoxelSettings& settings, std::vector<Tissue>& known) {
  if (!settings.organ_labels) {
    if (settings.mapping || settings.names) {
      throw InputError(settings.mapping ? "body.mapping" : "body.names",
                       "body.file is a CT, which has no labels",
                       "give its organ labels as body.organ_labels, or remove this key");
    }
    return segment_ct(std::move(file), settings.ct, nullptr, {});
  }
  VoxelFile labels_file = open_labels_of_scan(*settings.organ_labels, file, settings.layout);
  const std::optional<LabelVolume> labels = read_labels(labels_file, labels_file.all_slices());
  if (!labels) throw InputError("body.organ_labels", "this is a CT", "give the segmentation of body.file");
  std::vector<LabelFacts> organs = map_labels(labels_file, *labels, settings, known);
  file.notes.insert(file.notes.end(), labels_file.notes.begin(), labels_file.notes.end());
  return segment_ct(std::move(file), settings.ct, &*labels, std::move(organs));
}

Anatomy load_labels_or_ct(VoxelFile file, VoxelRange wanted, const VoxelSettings& settings,
                          std::vector<Tissue>& known) {
  std::optional<LabelVolume> volume = read_labels(file, wanted);
  if (!volume) return load_ct(std::move(file), settings, known);
  if (settings.organ_labels) {
    throw InputError("body.organ_labels", "these go with a CT, but body.file has no air below -500 HU",
                     "give the CT, in Hounsfield units, as body.file");
  }
  std::vector<LabelFacts> parts = map_labels(file, *volume, settings, known);
  return {std::move(file), std::move(*volume), std::move(parts)};
}

}  // namespace

TissueIndex Anatomy::index_of(const Tissue& tissue) {
  const auto index = std::find_if(palette.begin() + 1, palette.end(),
                                  [&](const Tissue& other) { return other.name == tissue.name; }) -
                     palette.begin();
  if (index == std::ssize(palette)) palette.push_back(tissue);
  return static_cast<TissueIndex>(index);
}

Anatomy load_anatomy(VoxelFile file, VoxelRange wanted, const VoxelSettings& settings,
                     std::span<const Tissue> own_tissues) {
  std::vector<Tissue> known(own_tissues.begin(), own_tissues.end());
  Anatomy anatomy = load_labels_or_ct(std::move(file), wanted, settings, known);
  anatomy.palette = {Tissue{.name = "air"}};
  for (const LabelFacts& part : anatomy.parts) {
    Tissue tissue{.name = part.tissue == "internal_air" ? "air" : ""};
    if (!part.tissue.empty() && tissue.name.empty()) {
      tissue =
          find_tissue(part.tissue == "fat" ? settings.fat_tissue : part.tissue, known, "body.fat_tissue");
    }
    anatomy.tissues.push_back(part.tissue == "air" ? outside_air : anatomy.index_of(tissue));
  }
  return anatomy;
}

}  // namespace endorange
