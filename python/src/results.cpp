// Stored results as NumPy arrays.

#include "bindings.hpp"
#include "endorange/postproc/poynting.hpp"
#include "endorange/study/radio_stage.hpp"
#include "endorange/study/result_table.hpp"
#include "endorange/study/run_file.hpp"
#include "endorange/study/study_runs.hpp"

namespace endorange {
namespace {

/// The rows that `row_of` gives for each of `items`, one after another.
template <class Number, class Item, class RowOf>
py::object stacked(const std::vector<Item>& items, std::vector<std::size_t> row_shape, const RowOf& row_of) {
  std::vector<Number> values;
  for (const Item& item : items) {
    for (const auto& value : std::invoke(row_of, item)) {
      if constexpr (std::is_arithmetic_v<std::remove_reference_t<decltype(value)>>) {
        values.push_back(value);
      } else {
        values.insert(values.end(), value.begin(), value.end());
      }
    }
  }
  row_shape.insert(row_shape.begin(), items.size());
  return numpy_array(values, row_shape);
}

/// The fields of endorange.Run, but for its name and file.
py::dict run_fields(const Run& run) {
  const Traces& traces = run.traces;
  const std::size_t samples = traces.samples();
  const auto poynting = [](const ReceiverTrace& at) {
    return poynting_magnitude(at.e_v_per_m, at.h_a_per_m);
  };
  std::vector<double> time_s(samples);
  for (std::size_t n = 0; n < samples; ++n) time_s[n] = static_cast<double>(n) * traces.interval_s;
  py::dict fields;
  fields["body"] = python_text(run.body_name);
  fields["depth_m"] = run.depth_m;
  fields["implant_position_m"] = py::tuple(py::cast(run.implant_position_m));
  fields["implant_direction"] = py::tuple(py::cast(run.implant_direction));
  fields["sent_energy_j"] = run.sent_energy_j;
  fields["time_s"] = numpy_array(time_s);
  fields["source"] = numpy_array(traces.source);
  fields["port_voltage_v"] = stacked<double>(traces.ports, {samples}, &PortTrace::voltage_v);
  fields["port_current_a"] = stacked<double>(traces.ports, {samples}, &PortTrace::current_a);
  fields["position_m"] = stacked<double>(traces.receivers, {3}, &ReceiverTrace::position_m);
  fields["height_m"] = numpy_array(run.receiver_heights_m);
  const std::vector<Vec3> directions =
      run.is_by_depth_and_height() ? std::vector<Vec3>(traces.receivers.size()) : run.receiver_directions;
  fields["direction"] = stacked<double>(directions, {3}, std::identity{});
  fields["e_v_per_m"] = stacked<float>(traces.receivers, {samples, 3}, &ReceiverTrace::e_v_per_m);
  fields["h_a_per_m"] = stacked<float>(traces.receivers, {samples, 3}, &ReceiverTrace::h_a_per_m);
  fields["poynting_w_per_m2"] = stacked<float>(traces.receivers, {samples}, poynting);
  return fields;
}

py::object call_read_run(Call& call) {
  std::filesystem::path file;
  call.take("file", file);
  Run run;
  call.run([&](const Observer& /*unused*/) { run = read_run_file(file); });
  return run_fields(run);
}

/// The frequencies, S as real and imaginary parts, and the resistances.
py::object call_scattering(Call& call) {
  std::filesystem::path file;
  call.take("file", file);
  ScatteringSweep sweep;
  call.run([&](const Observer& /*unused*/) { sweep = stored_sweep(file); });
  const std::size_t ports = sweep.resistances_ohm.size();
  std::vector<double> frequencies_hz;
  std::vector<double> parts;
  for (std::size_t k = 0; k < sweep.frequencies.count; ++k) {
    frequencies_hz.push_back(sweep.frequencies.at_hz(k));
    for (std::size_t pair = 0; pair < ports * ports; ++pair) {
      const Complex s = sweep.s[pair / ports][pair % ports][k];
      parts.insert(parts.end(), {s.real(), s.imag()});
    }
  }
  return py::make_tuple(numpy_array(frequencies_hz),
                        numpy_array(parts, {frequencies_hz.size(), ports, ports, 2}),
                        numpy_array(sweep.resistances_ohm));
}

/// For each group, its runs' names and a function that loads the run at a position.
py::object call_study_runs(Call& call) {
  StudyRequest request;
  call.take("folder", request.dir);
  StudyRuns runs;
  call.run([&](const Observer& /*unused*/) { runs = runs_of_folder(request); });
  py::list groups;
  for (RunGroup& group : runs.groups) {
    const py::cpp_function load([load_run = std::move(group.runs.load)](std::size_t position) {
      Run run;
      {
        const py::gil_scoped_release released;
        run = load_run(position);
      }
      return run_fields(run);
    });
    groups.append(py::make_tuple(group.runs.names, load));
  }
  return groups;
}

template <class Number>
py::object column_array(const std::vector<Number>& values) {
  return numpy_array(values);
}

py::object column_array(const std::vector<std::string>& texts) {
  py::list items;
  for (const std::string& text : texts) items.append(python_text(text));
  return py::module_::import("numpy").attr("array")(items, "U");
}

py::object call_read_table(Call& call) {
  std::filesystem::path file;
  call.take("file", file);
  std::vector<ResultColumn> columns;
  call.run([&](const Observer& /*unused*/) { columns = read_result_table(file); });
  py::dict table;
  for (const ResultColumn& column : columns) {
    table[python_text(column.name)] =
        std::visit([](const auto& values) { return column_array(values); }, column.values);
  }
  return table;
}

}  // namespace

void bind_results(py::module_& module) {
  bind_call(module, "read_run", call_read_run);
  bind_call(module, "scattering", call_scattering);
  bind_call(module, "study_runs", call_study_runs);
  bind_call(module, "read_table", call_read_table);
}

}  // namespace endorange
