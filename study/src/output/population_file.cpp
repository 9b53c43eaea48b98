#include "endorange/study/population_file.hpp"

#include <algorithm>

#include "endorange/simulation/stored_fields.hpp"

namespace endorange {
namespace {

template <class Sample>
void keep_every(std::size_t step, std::vector<Sample>& trace) {
  std::vector<Sample> kept;
  kept.reserve(trace.size() / step + 1);
  for (std::size_t n = 0; n < trace.size(); n += step) kept.push_back(trace[n]);
  trace = std::move(kept);
}

struct BlockShape {
  std::size_t runs = 0;
  std::size_t receivers = 0;
  std::size_t samples = 0;  ///< Of the longest run. The others end in zeros.
  bool is_scene = false;    ///< Its runs are not by depth and height.
};

/// Copies between the runs and one dataset: `visit(run, number)` calls `number` with each of a run's values
/// in order. A null pointer stands for padding.
struct BlockWriter {
  Hdf5File& file;
  std::span<const Run> runs;

  template <class Stored, class Visit>
  void dataset(const std::string& name, std::vector<std::size_t> shape, const std::string& unit,
               const Visit& visit) const {
    Hdf5Array<Stored> array{std::move(shape), {}};
    for (const Run& run : runs) {
      visit(run, [&](const Stored* value) { array.values.push_back(value != nullptr ? *value : 0); });
    }
    file.write(name, array, unit);
  }
  void texts(const std::string& name, std::string Run::*member) const {
    std::vector<std::string> all;
    for (const Run& run : runs) all.push_back(run.*member);
    file.write_texts("/", name, all);
  }
};

struct BlockReader {
  const Hdf5File& file;
  std::span<Run> runs;

  template <class Stored, class Visit>
  void dataset(const std::string& name, const std::vector<std::size_t>& shape, const std::string& /*unit*/,
               const Visit& visit) const {
    const std::vector<Stored> values = file.read_shaped<Stored>(name, shape);
    auto next = values.begin();
    for (Run& run : runs) {
      visit(run, [&](Stored* value) {
        if (value != nullptr) *value = *next;
        ++next;
      });
    }
  }
  void texts(const std::string& name, std::string Run::*member) const {
    const std::vector<std::string> all = file.read_texts("/", name);
    for (std::size_t run = 0; run < runs.size(); ++run) runs[run].*member = all.at(run);
  }
};

/// The one list of a block's content, for BlockWriter and BlockReader alike.
template <class Copier>
void visit_block(const Copier& copier, const BlockShape& shape) {
  copier.texts("run_fingerprints", &Run::fingerprint);
  copier.texts("body_names", &Run::body_name);
  copier.texts("body_digests", &Run::body_digest);
  const auto doubles = [&](const char* name, std::vector<std::size_t> inner, const char* unit, auto visit) {
    inner.insert(inner.begin(), shape.runs);
    copier.template dataset<double>(name, inner, unit, visit);
  };
  const auto each = [](auto& values, auto number) {
    for (auto& value : values) number(&value);
  };
  doubles("/depth_m", {}, "m", [](auto& run, auto number) { number(&run.depth_m); });
  doubles("/interval_s", {}, "s", [](auto& run, auto number) { number(&run.traces.interval_s); });
  doubles("/sent_energy_j", {}, "J", [](auto& run, auto number) { number(&run.sent_energy_j); });
  doubles("/implant_position_m", {3}, "m",
          [&](auto& run, auto number) { each(run.implant_position_m, number); });
  doubles("/implant_direction", {3}, "",
          [&](auto& run, auto number) { each(run.implant_direction, number); });
  doubles("/source/waveform", {shape.samples}, "A m", [&](auto& run, auto number) {
    each(run.traces.source, number);
    for (std::size_t n = run.traces.samples(); n < shape.samples; ++n) number(nullptr);
  });
  doubles("/receivers/height_m", {shape.receivers}, "m",
          [&](auto& run, auto number) { each(run.receiver_heights_m, number); });
  doubles("/receivers/position_m", {shape.receivers, 3}, "m", [&](auto& run, auto number) {
    for (auto& receiver : run.traces.receivers) each(receiver.position_m, number);
  });
  if (shape.is_scene) {
    doubles("/receivers/refractive_index", {shape.receivers}, "",
            [&](auto& run, auto number) { each(run.receiver_indices, number); });
    doubles(receiver_directions_dataset, {shape.receivers, 3}, "", [&](auto& run, auto number) {
      for (auto& direction : run.receiver_directions) each(direction, number);
    });
  }
  const auto field = [&](const char* name, VectorTrace ReceiverTrace::*trace, const char* unit) {
    const auto visit = [&](auto& run, auto number) {
      for (auto& receiver : run.traces.receivers) {
        for (auto& sample : receiver.*trace) each(sample, number);
        for (std::size_t n = 3 * run.traces.samples(); n < 3 * shape.samples; ++n) number(nullptr);
      }
    };
    copier.template dataset<float>(name, {shape.runs, shape.receivers, shape.samples, 3}, unit, visit);
  };
  field("/receivers/E", &ReceiverTrace::e_v_per_m, "V/m");
  field("/receivers/H", &ReceiverTrace::h_a_per_m, "A/m");
}

Run blank_block_run(const BlockShape& shape, std::size_t samples) {
  const std::size_t receivers = shape.receivers;
  Run run;
  run.traces.source.resize(samples);
  run.traces.receivers.assign(receivers, {{}, VectorTrace(samples), VectorTrace(samples)});
  run.receiver_heights_m.resize(receivers);
  run.receiver_directions.resize(shape.is_scene ? receivers : 0);
  run.receiver_indices.resize(shape.is_scene ? receivers : 0);
  return run;
}

}  // namespace

Run compact_run(Run run, const Pulse& pulse) {
  const double top_hz = pulse.center_hz + 1.7 * pulse.bandwidth_hz;
  const auto step =
      std::max<std::size_t>(1, static_cast<std::size_t>(0.5 / (top_hz * run.traces.interval_s)));
  run.traces.interval_s *= static_cast<double>(step);
  keep_every(step, run.traces.source);
  for (ReceiverTrace& receiver : run.traces.receivers) {
    keep_every(step, receiver.e_v_per_m);
    keep_every(step, receiver.h_a_per_m);
  }
  run.slice = {};
  return run;
}

void write_population_block(const std::filesystem::path& file, const PlannedFile& planned,
                            std::span<const Run> runs, const std::string& case_text) {
  BlockShape shape{runs.size(), runs.front().traces.receivers.size(), 0,
                   !runs.front().is_by_depth_and_height()};
  Hdf5Array<double> samples{{runs.size()}, {}};
  std::vector<std::string> names;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    shape.samples = std::max(shape.samples, runs[run].traces.samples());
    samples.values.push_back(static_cast<double>(runs[run].traces.samples()));
    names.push_back(planned.runs[run].name);
  }
  const std::string fingerprint = planned.fingerprint();
  write_stored_fields(file, case_text, [&](Hdf5File& hdf5) {
    hdf5.write("/samples", samples, "");
    visit_block(BlockWriter{hdf5, runs}, shape);
    hdf5.write_texts("/", "runs", names);
    hdf5.write_texts("/", "fingerprint", {&fingerprint, 1});
  });
}

PopulationBlock read_population_block(const std::filesystem::path& file) {
  PopulationBlock block;
  read_stored_fields(file, [&](const Hdf5File& hdf5) {
    block.fingerprint = hdf5.read_texts("/", "fingerprint").at(0);
    BlockShape shape{.receivers = hdf5.read<double>("/receivers/height_m").shape.at(1),
                     .is_scene = hdf5.has(receiver_directions_dataset)};
    for (const double stored : hdf5.read<double>("/samples").values) {
      const auto samples = static_cast<std::size_t>(stored);
      shape.samples = std::max(shape.samples, samples);
      block.runs.push_back(blank_block_run(shape, samples));
    }
    shape.runs = block.runs.size();
    visit_block(BlockReader{hdf5, block.runs}, shape);
  });
  return block;
}

}  // namespace endorange
