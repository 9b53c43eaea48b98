// Section 0 of the file is the head: all that is not in the grid. Section k + 1 is the state of plane k.

#include "endorange/simulation/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "endorange/support/parallel.hpp"
#include "endorange/support/sectioned_file.hpp"

namespace endorange {
namespace {

struct CheckpointHead {
  std::string fingerprint;
  double stepping_s = 0;
  Recording recording;

  /// The one list of what is stored. The number of ports and receivers is the model's.
  template <class Number, class Series>
  void for_each_part(const Number& number, const Series& series) {
    series(fingerprint);
    number(stepping_s);
    number(recording.steps);
    series(recording.unfinished_sample);
    series(recording.traces.source);
    for (PortTrace& port : recording.traces.ports) {
      series(port.voltage_v);
      series(port.current_a);
    }
    for (ReceiverTrace& receiver : recording.traces.receivers) {
      series(receiver.e_v_per_m);
      series(receiver.h_a_per_m);
    }
  }
};

std::vector<std::byte> pack_head(CheckpointHead head) {
  std::vector<std::byte> packed;
  const auto put = [&](auto values) { std::ranges::copy(std::as_bytes(values), std::back_inserter(packed)); };
  const auto put_number = [&](auto number) { put(std::span(&number, 1)); };
  head.for_each_part(put_number, [&](const auto& series) {
    put_number(std::uint64_t{series.size()});
    put(std::span(series));
  });
  return packed;
}

/// Leaves `head` partly filled in, and returns false, if `packed` does not fit its shape.
bool unpack_head(std::span<const std::byte> packed, CheckpointHead& head) {
  bool fits = true;
  const auto take = [&](auto values) {
    fits = fits && values.size_bytes() <= packed.size();
    if (!fits) return;
    std::ranges::copy(packed.first(values.size_bytes()), std::as_writable_bytes(values).begin());
    packed = packed.subspan(values.size_bytes());
  };
  const auto take_number = [&](auto& number) { take(std::span(&number, 1)); };
  head.for_each_part(take_number, [&](auto& series) {
    std::uint64_t count = 0;
    take_number(count);
    series.resize(std::min<std::uint64_t>(count, packed.size() + 1));
    take(std::span(series));
  });
  return fits && packed.empty();
}

template <class Work>
void for_each_own_plane(const Simulation& simulation, const Work& work) {
  const PlaneRange own = simulation.own_planes();
  parallel_for(own.count(), [&](std::size_t index) { work(own.first + static_cast<int>(index)); });
}

std::span<float> as_plane_state(std::span<std::byte> bytes) {
  return {reinterpret_cast<float*>(bytes.data()), bytes.size() / sizeof(float)};
}

}  // namespace

std::filesystem::path finished_stage_file(std::filesystem::path checkpoint, std::size_t stage) {
  return checkpoint += fmt::format(".stage{}", stage);
}

void remove_checkpoint(const std::filesystem::path& checkpoint) {
  for (std::size_t stage = 0; exists(finished_stage_file(checkpoint, stage)); ++stage)
    std::filesystem::remove(finished_stage_file(checkpoint, stage));
  if (exists(checkpoint)) std::filesystem::remove(checkpoint);
}

std::string Checkpoint::save(const Simulation& simulation, double stepping_s) const {
  std::vector<std::byte> head;
  if (control_.ranks.is_first()) head = pack_head({fingerprint_, stepping_s, simulation.recording()});
  FileSections sections{.bytes = std::vector<std::uint64_t>(1 + simulation.shape()[2]),
                        .fill = [&](std::size_t section, std::span<std::byte> content) {
                          if (section == 0) {
                            std::ranges::copy(head, content.begin());
                          } else {
                            simulation.get_plane_state(static_cast<int>(section) - 1,
                                                       as_plane_state(content));
                          }
                        }};
  sections.bytes[0] = head.size();
  for_each_own_plane(
      simulation, [&](int k) { sections.bytes[k + 1] = sizeof(float) * simulation.plane_state_floats(k); });
  try {
    write_sectioned_file(control_.checkpoint_file, sections, control_.ranks);
  } catch (const std::system_error& error) {
    return error.what();
  }
  return {};
}

double Checkpoint::load(Simulation& simulation) const {
  const SectionedFile file(control_.checkpoint_file);
  const auto require_this_run = [](bool holds) {
    if (!holds) throw std::runtime_error("it belongs to another simulation");
  };
  CheckpointHead head{.fingerprint = {}, .recording = simulation.recording()};
  require_this_run(file.sections() == 1U + simulation.shape()[2]);
  require_this_run(unpack_head(file.read(0), head) && head.fingerprint == fingerprint_);
  for_each_own_plane(simulation, [&](int k) {
    std::vector<std::byte> state = file.read(k + 1);
    require_this_run(state.size() == sizeof(float) * simulation.plane_state_floats(k));
    simulation.set_plane_state(k, as_plane_state(state));
  });
  simulation.set_recording(std::move(head.recording));
  return head.stepping_s;
}

void Checkpoint::set_aside(const std::string& reason) const {
  const auto aside = std::filesystem::path(control_.checkpoint_file) += ".unusable";
  std::filesystem::rename(control_.checkpoint_file, aside);
  control_.on_note(
      fmt::format("the checkpoint cannot be used, since {}; it is now {}, and the run starts anew", reason,
                  aside.string()));
}

double Checkpoint::resume(Simulation& simulation) const {
  const Ranks& ranks = control_.ranks;
  if (!ranks.any(ranks.is_first() && std::filesystem::exists(control_.checkpoint_file))) return 0;
  const Recording at_rest = simulation.recording();
  double stepping_s = 0;
  std::string fault, unreadable;
  try {
    stepping_s = load(simulation);
  } catch (const std::system_error& error) {
    unreadable = error.what();
  } catch (const std::runtime_error& error) {
    fault = error.what();
  }
  unreadable = std::ranges::max(ranks.gather(unreadable));
  if (!unreadable.empty()) throw std::runtime_error(unreadable);  // No fault of the checkpoint, which stays.
  fault = std::ranges::max(ranks.gather(fault));
  if (fault.empty()) {
    if (ranks.is_first())
      control_.on_note(fmt::format("resuming from the checkpoint at step {}", simulation.steps()));
    return stepping_s;
  }
  if (ranks.is_first()) set_aside(fault);
  simulation.set_recording(at_rest);
  for_each_own_plane(simulation, [&](int k) {
    simulation.set_plane_state(k, std::vector<float>(simulation.plane_state_floats(k)));
  });
  return 0;
}

}  // namespace endorange
