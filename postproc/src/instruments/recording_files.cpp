#include "endorange/postproc/recording_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <fstream>

#include "endorange/support/constants.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/hdf5.hpp"
#include "endorange/support/table.hpp"
#include "endorange/support/text.hpp"
#include "instruments/exported_traces.hpp"

namespace endorange {
namespace {

std::string lower_extension(const std::filesystem::path& file) {
  return boost::algorithm::to_lower_copy(file.extension().string());
}

bool is_touchstone_file(const std::filesystem::path& file) {
  const std::string extension = lower_extension(file);
  return extension == ".ts" ||
         (extension.size() > 3 && extension.starts_with(".s") && extension.ends_with('p'));
}

bool starts_as_hdf5(const std::filesystem::path& file) {
  std::string start(4, ' ');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x89HDF";
}

template <class Number>
std::vector<Number> read_finite(const Hdf5File& file, const std::string& dataset,
                                const std::vector<std::size_t>& shape) {
  Hdf5Array<Number> array = file.read<Number>(dataset);
  if (array.shape != shape) {
    throw std::runtime_error(fmt::format("{} has the shape [{}], not [{}]", dataset,
                                         fmt::join(array.shape, ", "), fmt::join(shape, ", ")));
  }
  if (!std::ranges::all_of(array.values, [](Number value) { return std::isfinite(value); })) {
    throw std::runtime_error(dataset + " has values that are not finite");
  }
  return std::move(array.values);
}

Traces read_recorded_traces(const Hdf5File& file, bool with_h, const std::string& place) {
  const std::vector<double> times_s = file.read<double>("/time_s").values;
  Traces traces;
  traces.interval_s = even_interval_s(times_s, [&](std::size_t /*sample*/) { return place; });
  traces.source = read_finite<double>(file, "/source/waveform", {times_s.size()});
  traces.receivers.resize(file.read<double>("/receivers/position_m").values.size() / 3);
  const auto positions_m = read_finite<double>(file, "/receivers/position_m", {traces.receivers.size(), 3});
  for (std::size_t i = 0; i < positions_m.size(); ++i)
    traces.receivers[i / 3].position_m[i % 3] = positions_m[i];
  const auto read_field = [&](const std::string& dataset, VectorTrace ReceiverTrace::*field) {
    const auto values = read_finite<float>(file, dataset, {traces.receivers.size(), times_s.size(), 3});
    auto next = values.begin();
    for (ReceiverTrace& receiver : traces.receivers) {
      (receiver.*field).resize(times_s.size());
      for (auto& sample : receiver.*field) next = std::ranges::copy_n(next, 3, sample.begin()).in;
    }
  };
  read_field("/receivers/E", &ReceiverTrace::e_v_per_m);
  if (with_h) read_field("/receivers/H", &ReceiverTrace::h_a_per_m);
  return traces;
}

void append_channels(LabMeasurement& measurement, const std::filesystem::path& file) {
  if (!is_laboratory_file(file)) {
    throw InputError(file.string(), "this is neither a Touchstone file nor a table",
                     "give .s2p (or more ports), .ts, .csv, .tsv, .txt, .dat or .prn");
  }
  if (measurement.channels.empty()) measurement.place = file.string();
  if (is_touchstone_file(file)) {
    std::ranges::move(read_touchstone(file), std::back_inserter(measurement.channels));
  } else {
    std::ranges::move(read_instrument_table(file), std::back_inserter(measurement.channels));
  }
}

}  // namespace

bool is_laboratory_file(const std::filesystem::path& file) {
  const std::string extension = lower_extension(file);
  if (extension == ".dat" || extension == ".prn") return !starts_as_hdf5(file);
  return is_touchstone_file(file) || extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

Run read_recorded_run(const std::filesystem::path& file, bool with_h) {
  const std::string remedy = fmt::format(
      "give an HDF5 file with /time_s [T], /source/waveform [T], /receivers/position_m [R, 3] and "
      "/receivers/E{} [R, T, 3]",
      with_h ? " and /receivers/H" : "");
  if (!std::filesystem::exists(file)) throw InputError(file.string(), "there is no such file", remedy);
  try {
    Run run;
    run.traces = read_recorded_traces(Hdf5File(file, Hdf5File::Mode::read), with_h, file.string());
    return run;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(file.string(), fmt::format("this is no run file that can be ranged ({})", error.what()),
                     remedy);
  }
}

LabMeasurement read_lab_measurement(std::span<const std::filesystem::path> files) {
  LabMeasurement measurement;
  for (const std::filesystem::path& file : files) append_channels(measurement, file);
  return measurement;
}

std::vector<LabReference> read_calibration(const std::filesystem::path& file, std::size_t receivers,
                                           bool with_h) {
  const Table table(file, {"depth_mm", "file"}, {"run"});
  if (table.rows() == 0)
    throw InputError(file.string(), "it has no rows", "list a file at a known depth, or several");
  const std::vector<double> depths_mm = table.numbers("depth_mm");
  const std::vector<std::string> files = table.texts("file");
  const std::vector<std::string> runs = table.has("run") ? table.texts("run") : std::vector<std::string>{};
  const auto listed_file = [&](std::string name, std::size_t row) {
    std::ranges::replace(name, '\\', '/');  // Instruments run Windows.
    std::error_code ignored;
    if (is_regular_file(file.parent_path() / name, ignored)) return file.parent_path() / name;
    throw InputError(table.place(row), "there is no file " + shown_text(name),
                     "give its path from the folder of this table");
  };
  std::vector<LabReference> references;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (row == 0 || depths_mm[row] != depths_mm[row - 1] ||
        references.back().measured.channels.size() >= receivers) {
      LabReference& reference = references.emplace_back();
      reference.depth_m = depths_mm[row] * millimetre;
      if (!runs.empty() && runs[row].empty()) {
        throw InputError(table.place(row), "this reference has no run",
                         "give one for every reference, or remove the column");
      }
      if (!runs.empty()) {
        reference.simulated_place = listed_file(runs[row], row).string();
        reference.simulated = read_recorded_run(reference.simulated_place, with_h);
      }
    }
    append_channels(references.back().measured, listed_file(files[row], row));
  }
  return references;
}

}  // namespace endorange
