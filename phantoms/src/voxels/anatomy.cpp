#include "voxels/anatomy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "endorange/support/table_cells.hpp"
#include "endorange/support/text.hpp"
#include "readers/formats.hpp"
#include "readers/label_names.hpp"
#include "voxels/label_surroundings.hpp"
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

/// The file's own, or else those of a table that shares its name. `notes` say which.
LabelNames names_with_file(const VoxelFile& file, std::vector<std::string>& notes) {
  if (!file.names.empty()) return {.names = file.names, .came_with_file = true};
  const auto table =
      file_beside(file.path, {"_materials.txt", "_ColorTable.ctbl", ".ctbl", "_ColorTable.csv", ".csv"});
  if (!table) return {};
  try {
    LabelNames found = read_label_names(*table);
    found.came_with_file = true;
    notes.push_back(fmt::format("the labels' names are from {}", table->filename().string()));
    return found;
  } catch (const InputError& error) {
    const Fault& fault = error.faults().front();
    notes.push_back(fmt::format("no names were taken from {}: {}", fault.place, fault.problem));
    return {};
  }
}

/// TotalSegmentator numbers the labels of each version and task differently, so a built-in table may only
/// fill in for names such as "Segment_3".
void check_table_fits_file(const LabelTexts& table, const LabelNames& with_file) {
  if (with_file.are_materials) return;
  std::vector<std::int64_t> differing;
  for (const auto& [label, name] : with_file.names) {
    const std::string key = structure_key(name);
    const bool says_nothing =
        key.empty() || key == "segment" || key == "label" || key == "region" || key == "class";
    if (says_nothing || !table.contains(label) || key == structure_key(table.at(label))) continue;
    const std::string tissue = tissue_of_structure(name, {});
    if (tissue.empty() || tissue != tissue_of_structure(table.at(label), {})) differing.push_back(label);
  }
  if (differing.empty()) return;
  const std::int64_t label = differing.front();
  throw InputError(
      "body.names",
      fmt::format("the file names its labels itself, and {} of them otherwise: label {} is {} there, "
                  "but {} in this table",
                  differing.size(), label, shown_text(with_file.names.at(label)),
                  shown_text(table.at(label))),
      "remove this key, so that the file's names are used; if they are wrong, give a table's file");
}

/// The case's, or else those that came with the file.
LabelNames names_of_labels(VoxelFile& file, const LabelVolume& volume, const VoxelSettings& settings) {
  if (settings.names) {
    const auto* built_in = std::get_if<BuiltInNames>(&*settings.names);
    if (built_in == nullptr) return read_label_names(std::get<std::filesystem::path>(*settings.names));
    LabelNames names{built_in_label_names(*built_in)};
    std::vector<std::string> ignored;
    check_table_fits_file(names.names, names_with_file(file, ignored));
    return names;
  }
  if (LabelNames names = names_with_file(file, file.notes); names.came_with_file) return names;
  if (!settings.slice && !has_austin_labels(volume)) return {};
  file.notes.emplace_back("the labels are taken as AustinMan's");
  return {built_in_label_names(BuiltInNames::austinman)};
}

std::map<std::int64_t, MappedLabel> users_mapping(const VoxelSettings& settings, const OwnTissues& known) {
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
      row.tissue = tissue.empty() ? known.find(row.tissue, row.place).name : tissue;
    } catch (const InputError& error) {
      faults.push_back(error.faults().front());
    }
  }
  throw_if_any(std::move(faults));
  return rows;
}

/// A material whose name is a tissue's is that tissue, since gprMax lists often hold for one frequency only.
void adopt_materials(LabelNames& names, const VoxelSettings& settings, OwnTissues& known) {
  const OwnTissues own = known;
  for (auto& [label, material] : names.materials) {
    if (!tissue_of_exact_name(material.name, own).empty()) continue;
    if (bare_letters(material.name).empty() || !known.spelled_like(material.name).empty()) {
      material.name += fmt::format("_{}", label);
    }
    names.names[label] = material.name;
    material.permittivity_scale = settings.permittivity_scale;
    material.conductivity_scale = settings.conductivity_scale;
    known.add(material);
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
                                   OwnTissues& known) {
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

Anatomy load_ct(VoxelFile file, const VoxelSettings& settings, OwnTissues& known) {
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
                          OwnTissues& known) {
  std::optional<LabelVolume> volume = read_labels(file, wanted);
  if (!volume) return load_ct(std::move(file), settings, known);
  if (settings.organ_labels) {
    throw InputError("body.organ_labels", "these go with a CT, but body.file has no air below -500 HU",
                     "give the CT, in Hounsfield units, as body.file");
  }
  std::vector<LabelFacts> parts = map_labels(file, *volume, settings, known);
  Anatomy anatomy{std::move(file), std::move(*volume), std::move(parts)};
  if (settings.slice) return anatomy;  // Only the part around the implant has been read.
  if (settings.wall) {
    add_body_wall(anatomy, *settings.wall, settings.skin_m.value_or(0));
  } else {
    fill_cut_cavities(anatomy);
  }
  return anatomy;
}

}  // namespace

TissueIndex Anatomy::index_of(const Tissue& tissue) {
  const auto [entry, is_new] =
      palette_by_name.try_emplace(tissue.name, static_cast<TissueIndex>(palette.size()));
  if (is_new) palette.push_back(tissue);
  return entry->second;
}

PartIndex Anatomy::add_part(const std::string& tissue) {
  if (file_labels.empty()) file_labels = parts;
  parts.push_back(
      {.label = std::ranges::max(parts, {}, &LabelFacts::label).label + 1, .name = tissue, .tissue = tissue});
  return static_cast<PartIndex>(parts.size() - 1);
}

void Anatomy::repaint(const VoxelGrid& grid, const VoxelIndex& shift,
                      const std::function<PartIndex(const VoxelIndex&, PartIndex)>& paint) {
  LabelVolume painted(file.path, grid, parts[background_part].label);
  for (const LabelFacts& part : parts) static_cast<void>(painted.part_of(part.label));
  std::vector<PartIndex> row(grid.shape[0]);
  for_each_voxel({1, grid.shape[1], grid.shape[2]}, [&](VoxelIndex voxel) {
    std::ranges::fill(row, background_part);
    if (const VoxelIndex old{0, voxel[1] - shift[1], voxel[2] - shift[2]};
        has_voxel(volume.grid().shape, old)) {
      volume.for_each_run(old[1], old[2], [&](int first, int end, PartIndex part) {
        std::fill_n(row.begin() + shift[0] + first, end - first, part);
      });
    }
    for (; voxel[0] < grid.shape[0]; ++voxel[0]) row[voxel[0]] = paint(voxel, row[voxel[0]]);
    painted.add_row(voxel[2], row);
  });
  volume = std::move(painted);
  for (std::size_t part = 0; part < parts.size(); ++part) parts[part].voxels = volume.counts()[part];
}

Anatomy load_anatomy(VoxelFile file, VoxelRange wanted, const VoxelSettings& settings,
                     std::span<const Tissue> own_tissues) {
  OwnTissues known(own_tissues);
  Anatomy anatomy = load_labels_or_ct(std::move(file), wanted, settings, known);
  anatomy.palette = {Tissue{.name = "air"}};
  for (const LabelFacts& part : anatomy.parts) {
    Tissue tissue{.name = part.tissue == "internal_air" ? "air" : ""};
    if (!part.tissue.empty() && tissue.name.empty()) {
      tissue = known.find(part.tissue == "fat" ? settings.fat_tissue : part.tissue, "body.fat_tissue");
    }
    anatomy.tissues.push_back(part.tissue == "air" ? outside_air : anatomy.index_of(tissue));
  }
  return anatomy;
}

}  // namespace endorange
