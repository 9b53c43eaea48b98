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

void persist_texts(const Hdf5Archive& root, const std::string& name, std::span<Run> runs,
                   std::string Run::*member) {
  std::vector<std::string> texts(runs.size());
  std::ranges::transform(runs, texts.begin(), member);
  root.attribute(name, texts);
  for (std::size_t n = 0; root.reading() && n < runs.size(); ++n) runs[n].*member = texts.at(n);
}

/// Each dataset has all runs along its first axis. Those that are shorter than the longest end in zeros.
void persist_block(const Hdf5Archive& root, std::span<Run> runs) {
  std::vector<double> samples(runs.size());
  std::ranges::transform(runs, samples.begin(),
                         [](const Run& run) { return static_cast<double>(run.traces.samples()); });
  root.list("samples", samples, "", {runs.size()});
  const auto longest = static_cast<std::size_t>(std::ranges::max(samples));
  const std::size_t receivers = root.length("receivers/height_m", 1, runs.front().traces.receivers.size());
  persist_texts(root, "run_fingerprints", runs, &Run::fingerprint);
  persist_texts(root, "body_names", runs, &Run::body_name);
  persist_texts(root, "body_digests", runs, &Run::body_digest);
  const auto doubles = [&](const char* name, std::vector<std::size_t> shape, const char* unit,
                           const auto& visit) {
    shape.insert(shape.begin(), runs.size());
    root.dataset<double>(name, shape, unit, [&](auto& values) {
      for (Run& run : runs) visit(run, values);
    });
  };
  doubles("depth_m", {}, "m", [](Run& run, auto& values) { values(run.depth_m); });
  doubles("interval_s", {}, "s", [](Run& run, auto& values) { values(run.traces.interval_s); });
  doubles("sent_energy_j", {}, "J", [](Run& run, auto& values) { values(run.sent_energy_j); });
  doubles("implant_position_m", {3}, "m", [](Run& run, auto& values) { values(run.implant_position_m); });
  doubles("implant_direction", {3}, "", [](Run& run, auto& values) { values(run.implant_direction); });
  doubles("source/waveform", {longest}, "A m", [&](Run& run, auto& values) {
    values(run.traces.source, static_cast<std::size_t>(samples[&run - runs.data()]));
    values.pad(longest - run.traces.samples());
  });
  doubles("receivers/height_m", {receivers}, "m",
          [&](Run& run, auto& values) { values(run.receiver_heights_m, receivers); });
  doubles("receivers/position_m", {receivers, 3}, "m", [&](Run& run, auto& values) {
    if (root.reading()) run.traces.receivers.resize(receivers);
    for (ReceiverTrace& receiver : run.traces.receivers) values(receiver.position_m);
  });
  if (root.has("receivers/direction", !runs.front().is_by_depth_and_height())) {
    doubles("receivers/refractive_index", {receivers}, "",
            [&](Run& run, auto& values) { values(run.receiver_indices, receivers); });
    doubles("receivers/direction", {receivers, 3}, "",
            [&](Run& run, auto& values) { values(run.receiver_directions, receivers); });
  }
  const auto field = [&](const char* name, VectorTrace ReceiverTrace::*trace, const char* unit) {
    root.dataset<float>(name, {runs.size(), receivers, longest, 3}, unit, [&](auto& values) {
      for (Run& run : runs) {
        for (ReceiverTrace& receiver : run.traces.receivers) {
          values(receiver.*trace, run.traces.samples());
          values.pad(3 * (longest - run.traces.samples()));
        }
      }
    });
  };
  field("receivers/E", &ReceiverTrace::e_v_per_m, "V/m");
  field("receivers/H", &ReceiverTrace::h_a_per_m, "A/m");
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
  std::vector<std::string> names(planned.runs.size());
  std::ranges::transform(planned.runs, names.begin(), &PlannedRun::name);
  std::string fingerprint = planned.fingerprint();
  write_stored_fields(file, case_text, [&](const Hdf5Archive& root) {
    persist_block(root, {const_cast<Run*>(runs.data()), runs.size()});
    root.attribute("runs", names);
    root.attribute("fingerprint", fingerprint);
  });
}

PopulationBlock read_population_block(const std::filesystem::path& file) {
  PopulationBlock block;
  read_stored_fields(file, [&](const Hdf5Archive& root) {
    root.attribute("fingerprint", block.fingerprint);
    block.runs.resize(root.length("samples", 0, 0));
    if (block.runs.empty()) throw std::runtime_error("it has no runs");
    persist_block(root, block.runs);
  });
  return block;
}

}  // namespace endorange
