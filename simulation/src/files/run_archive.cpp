#include "endorange/simulation/run_archive.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "endorange/postproc/poynting.hpp"
#include "endorange/simulation/stored_fields.hpp"
#include "endorange/support/hdf5_attributes.hpp"
#include "files/monitored_file.hpp"

namespace endorange {
namespace {

/// The one list of attributes, for AttributeWriter and AttributeReader alike.
template <class Visitor, class File, class Run>
void visit_run_attributes(File& file, Run& run) {
  const Visitor root{file, "/"};
  root("fingerprint", run.fingerprint);
  root("body", run.body_name);
  root("body_digest", run.body_digest);
  root("depth_m", run.depth_m);
  root("implant_position_m", run.implant_position_m);
  root("implant_direction", run.implant_direction);
  root("grid_shape", run.grid_shape);
  root("cell_m", run.cell_m);
  root("coarse_cells", run.coarse_cells);
  root("steps", run.steps);
  root("stepping_s", run.stepping_s);
  root("setup_s", run.setup_s);
  root("sent_energy_j", run.sent_energy_j);
  Visitor{file, "/time_s"}("interval_s", run.traces.interval_s);
  const Visitor slice{file, "/body/slice"};
  slice("left_m", run.slice.left_m);
  slice("bottom_m", run.slice.bottom_m);
  slice("pixel_m", run.slice.pixel_m);
  slice("names", run.slice.names);
}

void write_ports(Hdf5File& file, const std::string& group, const std::vector<PortTrace>& ports) {
  if (ports.empty()) return;
  Hdf5Array<double> resistance{{ports.size()}, {}};
  Hdf5Array<double> voltage{{ports.size(), ports.front().voltage_v.size()}, {}};
  Hdf5Array<double> current = voltage;
  for (const PortTrace& port : ports) {
    resistance.values.push_back(port.resistance_ohm);
    voltage.values.insert(voltage.values.end(), port.voltage_v.begin(), port.voltage_v.end());
    current.values.insert(current.values.end(), port.current_a.begin(), port.current_a.end());
  }
  file.write(group + "/resistance_ohm", resistance, "ohm");
  file.write(group + "/voltage", voltage, "V");
  file.write(group + "/current", current, "A");
}

std::vector<PortTrace> read_ports(const Hdf5File& file, const std::string& group, std::size_t samples) {
  std::vector<PortTrace> ports;
  const std::vector<double> resistances = file.read<double>(group + "/resistance_ohm").values;
  const auto voltages = file.read_shaped<double>(group + "/voltage", {resistances.size(), samples});
  const auto currents = file.read_shaped<double>(group + "/current", {resistances.size(), samples});
  for (std::size_t port = 0; port < resistances.size(); ++port) {
    const auto voltage = std::span(voltages).subspan(port * samples, samples);
    const auto current = std::span(currents).subspan(port * samples, samples);
    ports.push_back({resistances[port], {voltage.begin(), voltage.end()}, {current.begin(), current.end()}});
  }
  return ports;
}

std::string link_group(std::size_t sender) {
  if (sender < 2) return sender == 0 ? "link_from_implant" : "link_to_implant";
  return "link_from_port_" + std::to_string(sender + 1);
}

void write_link(Hdf5File& file, const std::string& group, const LinkTraces& link) {
  if (link.ports.empty()) return;
  write_ports(file, group, link.ports);
  AttributeWriter{file, group}("interval_s", link.interval_s);
}

LinkTraces read_link(const Hdf5File& file, const std::string& group) {
  LinkTraces link;
  if (!file.has(group)) return link;
  AttributeReader{file, group}("interval_s", link.interval_s);
  link.ports = read_ports(file, group, file.read<double>(group + "/voltage").shape.at(1));
  return link;
}

std::vector<LinkTraces> read_links(const Hdf5File& file) {
  std::vector<LinkTraces> links(read_link(file, link_group(1)).ports.size());
  for (std::size_t sender = 0; sender < links.size(); ++sender) {
    links[sender] = read_link(file, link_group(sender));
    if (links[sender].ports.size() != links.size() && (sender > 0 || !links[sender].ports.empty()))
      throw std::runtime_error(link_group(sender) + " has the wrong shape");
  }
  return links;
}

/// What a run by depth and height does not have. It makes the file one of version 2.
void write_scene(Hdf5File& file, const Run& run) {
  if (run.is_by_depth_and_height()) return;
  const std::size_t count = run.receiver_indices.size();
  Hdf5Array<double> directions{{count, 3}, {}};
  for (const Vec3& direction : run.receiver_directions)
    directions.values.insert(directions.values.end(), direction.begin(), direction.end());
  file.write(receiver_directions_dataset, directions, "");
  file.write<double>("/receivers/refractive_index", {{count}, run.receiver_indices}, "");
  AttributeWriter{file, "/body/slice"}("normal_axis", run.slice.normal_axis);
}

void read_scene(const Hdf5File& file, Run& run) {
  if (!file.has(receiver_directions_dataset)) return;
  const std::size_t count = run.traces.receivers.size();
  const auto parts = file.read_shaped<double>(receiver_directions_dataset, {count, 3});
  for (std::size_t first = 0; first < parts.size(); first += 3)
    run.receiver_directions.push_back({parts[first], parts[first + 1], parts[first + 2]});
  run.receiver_indices = file.read_shaped<double>("/receivers/refractive_index", {count});
  AttributeReader{file, "/body/slice"}("normal_axis", run.slice.normal_axis);
}

void write_source(Hdf5File& file, const Traces& traces) {
  const std::size_t samples = traces.samples();
  Hdf5Array<double> time{{samples}, std::vector<double>(samples)};
  for (std::size_t n = 0; n < samples; ++n) time.values[n] = static_cast<double>(n) * traces.interval_s;
  file.write("/time_s", time, "s");
  file.write<double>("/source/waveform", {{samples}, traces.source}, traces.ports.empty() ? "A m" : "V");
  write_ports(file, "/ports", traces.ports);
}

Hdf5Array<float> gather_field(const Traces& traces, VectorTrace ReceiverTrace::*field) {
  Hdf5Array<float> array{{traces.receivers.size(), traces.samples(), 3}, {}};
  array.values.reserve(traces.receivers.size() * traces.samples() * 3);
  for (const ReceiverTrace& receiver : traces.receivers) {
    for (const auto& sample : receiver.*field)
      array.values.insert(array.values.end(), sample.begin(), sample.end());
  }
  return array;
}

void write_receivers(Hdf5File& file, const Run& run) {
  const std::size_t count = run.traces.receivers.size();
  file.write("/receivers/E", gather_field(run.traces, &ReceiverTrace::e_v_per_m), "V/m");
  file.write("/receivers/H", gather_field(run.traces, &ReceiverTrace::h_a_per_m), "A/m");
  Hdf5Array<double> positions{{count, 3}, {}};
  Hdf5Array<float> poynting{{count, run.traces.samples()}, {}};
  for (const ReceiverTrace& receiver : run.traces.receivers) {
    positions.values.insert(positions.values.end(), receiver.position_m.begin(), receiver.position_m.end());
    std::ranges::copy(poynting_magnitude(receiver.e_v_per_m, receiver.h_a_per_m),
                      std::back_inserter(poynting.values));
  }
  file.write("/receivers/position_m", positions, "m");
  file.write<double>("/receivers/height_m", {{count}, run.receiver_heights_m}, "m");
  file.write("/receivers/poynting", poynting, "W/m^2");
}

void read_source(const Hdf5File& file, Traces& traces) {
  const std::size_t samples = file.read<double>("/time_s").values.size();
  traces.source = file.read_shaped<double>("/source/waveform", {samples});
  if (file.has("ports")) traces.ports = read_ports(file, "/ports", samples);
}

void scatter_field(const Hdf5File& file, const std::string& dataset, VectorTrace ReceiverTrace::*field,
                   Traces& traces) {
  const auto values = file.read_shaped<float>(dataset, {traces.receivers.size(), traces.samples(), 3});
  auto next = values.begin();
  for (ReceiverTrace& receiver : traces.receivers) {
    (receiver.*field).resize(traces.samples());
    for (auto& sample : receiver.*field) next = std::ranges::copy_n(next, 3, sample.begin()).in;
  }
}

void read_receivers(const Hdf5File& file, Run& run) {
  run.receiver_heights_m = file.read<double>("/receivers/height_m").values;
  const std::size_t count = run.receiver_heights_m.size();
  const auto positions = file.read_shaped<double>("/receivers/position_m", {count, 3});
  for (std::size_t first = 0; first < positions.size(); first += 3) {
    run.traces.receivers.emplace_back().position_m = {positions[first], positions[first + 1],
                                                      positions[first + 2]};
  }
  scatter_field(file, "/receivers/E", &ReceiverTrace::e_v_per_m, run.traces);
  scatter_field(file, "/receivers/H", &ReceiverTrace::h_a_per_m, run.traces);
  // Read only for its checksum: a file that passes here is whole for other programs too.
  std::ignore = file.read_shaped<float>("/receivers/poynting", {count, run.traces.samples()});
}

Run read_run(const Hdf5File& file) {
  Run run;
  visit_run_attributes<AttributeReader>(file, run);
  read_source(file, run.traces);
  read_receivers(file, run);
  read_scene(file, run);
  run.links = read_links(file);
  run.monitored = read_monitored_fields(file);
  Hdf5Array<std::uint16_t> slice = file.read<std::uint16_t>("/body/slice");
  run.slice.rows = static_cast<int>(slice.shape.at(0));
  run.slice.columns = static_cast<int>(slice.shape.at(1));
  run.slice.pixels = std::move(slice.values);
  return run;
}

void write_run(Hdf5File& file, const Run& run) {
  write_source(file, run.traces);
  write_receivers(file, run);
  for (std::size_t sender = 0; sender < run.links.size(); ++sender)
    write_link(file, link_group(sender), run.links[sender]);
  write_monitored_fields(file, run.monitored);
  file.write<std::uint16_t>(
      "/body/slice",
      {{static_cast<std::size_t>(run.slice.rows), static_cast<std::size_t>(run.slice.columns)},
       run.slice.pixels},
      "");
  visit_run_attributes<AttributeWriter>(file, run);
  write_scene(file, run);
  AttributeWriter{file, "/"}("cells", cell_count(run.grid_shape));
}

}  // namespace

void write_run_file(const std::filesystem::path& file, const Run& run, const std::string& case_text) {
  write_stored_fields(
      file, case_text, [&](Hdf5File& hdf5) { write_run(hdf5, run); }, run.monitored.volumes_file);
}

Run read_run_file(const std::filesystem::path& file) {
  Run run;
  read_stored_fields(file, [&](const Hdf5File& hdf5) { run = read_run(hdf5); });
  return run;
}

}  // namespace endorange
