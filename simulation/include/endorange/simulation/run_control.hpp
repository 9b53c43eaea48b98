#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "endorange/support/ranks.hpp"

namespace endorange {

struct StepProgress {
  std::int64_t steps = 0;
  std::int64_t expected_steps = 0;  ///< In all. Never less than `steps`.
  double cell_updates_per_s = 0;
  double decay_db = 0;  ///< Of the receiver that is nearest to its own peak.
};

/// How a simulation is followed and carried out. None of it changes the fields.
struct RunControl {
  std::function<void(const StepProgress&)> on_progress = [](const StepProgress& /*unused*/) {};
  /// Such as that a checkpoint was resumed, or set aside.
  std::function<void(const std::string&)> on_note = [](const std::string& /*unused*/) {};

  /// Where the state is saved at intervals, and resumed from; none if empty. If StopSignals has received a
  /// signal, the run saves its state and throws Interrupted. The caller removes the file when the result is
  /// safe.
  std::filesystem::path checkpoint_file{};
  /// From this value up, it grows where saving would otherwise take over 2 % of the time.
  double checkpoint_interval_s = 300;

  /// Where the monitors' volumes are written; they are dropped if it is empty.
  std::filesystem::path volumes_file{};

  /// Those that share this one simulation. Each gets the whole result.
  Ranks ranks{};
  std::string device = "cpu";  ///< One of list_devices().
};

}  // namespace endorange
