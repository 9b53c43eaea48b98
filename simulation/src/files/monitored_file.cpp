#include "files/monitored_file.hpp"

#include <fmt/format.h>

#include "endorange/support/hdf5_attributes.hpp"
#include "monitors/volume_writer.hpp"

namespace endorange {
namespace {

std::string cube_name(std::size_t limit) {
  return fmt::format("cube_{:g}g", 1e3 * sar_limits[limit].mass_kg);
}

template <class Visitor, class AnyAbsorption>
void visit_absorption_attributes(const Visitor& visit, AnyAbsorption& absorption) {
  visit("frequency_hz", absorption.frequency_hz);
  visit("accepted_share", absorption.accepted_share);
  visit("source_amplitude", absorption.source_amplitude);
  visit("outgoing_w", absorption.outgoing_w);
  visit("peak_local_w_per_kg", absorption.peak_local_w_per_kg);
  visit("peak_local_m", absorption.peak_local_m);
  for (std::size_t limit = 0; limit < sar_limits.size(); ++limit) {
    if (!absorption.cubes[limit]) continue;
    visit(cube_name(limit) + "_w_per_kg", absorption.cubes[limit]->sar_w_per_kg);
    visit(cube_name(limit) + "_centre_m", absorption.cubes[limit]->centre_m);
    visit(cube_name(limit) + "_side_m", absorption.cubes[limit]->side_m);
    visit(cube_name(limit) + "_on_surface", absorption.cubes[limit]->rests_on_surface);
  }
}

template <class Visitor, class Map>
void visit_map_attributes(const Visitor& visit, Map& map) {
  visit("name", map.name);
  visit("title", map.title);
  visit("label", map.label);
  visit("across_axis", map.across_axis);
  visit("up_axis", map.up_axis);
}

void write_exposure(Hdf5File& file, const Exposure& exposure) {
  const std::size_t materials = exposure.materials.size();
  file.write<double>("/exposure/mass_kg", {{materials}, exposure.masses_kg}, "kg");
  std::vector<std::string> frames;
  for (const Absorption& absorption : exposure.absorptions) {
    const std::string group = "/exposure/" + frames.emplace_back(frequency_frame(absorption.frequency_hz));
    file.write<double>(group + "/absorbed_w", {{materials}, absorption.by_material_w}, "W");
    visit_absorption_attributes(AttributeWriter{file, group}, absorption);
  }
  const AttributeWriter attributes{file, "/exposure"};
  attributes("frames", frames);
  attributes("materials", exposure.materials);
  attributes("has_port", exposure.has_port);
}

Exposure read_exposure(const Hdf5File& file) {
  Exposure exposure;
  const AttributeReader attributes{file, "/exposure"};
  attributes("materials", exposure.materials);
  attributes("has_port", exposure.has_port);
  exposure.masses_kg = file.read_shaped<double>("/exposure/mass_kg", {exposure.materials.size()});
  for (const std::string& frame : file.read_texts("/exposure", "frames")) {
    const std::string group = "/exposure/" + frame;
    Absorption& absorption = exposure.absorptions.emplace_back();
    absorption.by_material_w = file.read_shaped<double>(group + "/absorbed_w", {exposure.materials.size()});
    for (std::size_t limit = 0; limit < sar_limits.size(); ++limit) {
      if (file.has_attribute(group, cube_name(limit) + "_w_per_kg")) absorption.cubes[limit] = PeakCube{};
    }
    visit_absorption_attributes(AttributeReader{file, group}, absorption);
  }
  return exposure;
}

std::vector<std::size_t> map_shape(const FieldMap& map) {
  return {map.up_nodes_m.size() - 1, map.across_nodes_m.size() - 1};
}

}  // namespace

void write_monitored_fields(Hdf5File& file, const MonitoredFields& monitored) {
  if (monitored.exposure) write_exposure(file, *monitored.exposure);
  for (std::size_t number = 0; number < monitored.maps.size(); ++number) {
    const FieldMap& map = monitored.maps[number];
    const std::string group = fmt::format("/maps/{}", number);
    file.write<double>(group + "/across_m", {{map.across_nodes_m.size()}, map.across_nodes_m}, "m");
    file.write<double>(group + "/up_m", {{map.up_nodes_m.size()}, map.up_nodes_m}, "m");
    file.write<float>(group + "/values", {map_shape(map), map.values}, "");
    file.write<std::uint16_t>(group + "/tissue", {map_shape(map), map.materials}, "");
    visit_map_attributes(AttributeWriter{file, group}, map);
  }
}

MonitoredFields read_monitored_fields(const Hdf5File& file) {
  MonitoredFields monitored;
  if (file.has("exposure")) monitored.exposure = read_exposure(file);
  const std::size_t maps = file.has("maps") ? file.members("/maps").size() : 0;
  for (std::size_t number = 0; number < maps; ++number) {
    FieldMap& map = monitored.maps.emplace_back();
    const std::string group = fmt::format("/maps/{}", number);
    map.across_nodes_m = file.read<double>(group + "/across_m").values;
    map.up_nodes_m = file.read<double>(group + "/up_m").values;
    map.values = file.read_shaped<float>(group + "/values", map_shape(map));
    map.materials = file.read_shaped<std::uint16_t>(group + "/tissue", map_shape(map));
    visit_map_attributes(AttributeReader{file, group}, map);
  }
  return monitored;
}

}  // namespace endorange
