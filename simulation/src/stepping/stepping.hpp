#pragma once

#include <string>

#include "endorange/simulation/run_control.hpp"
#include "endorange/solver/stop_rule.hpp"

namespace endorange {

struct SteppingJob {
  Model model;
  StopRule stop_rule;
  std::int64_t expected_steps = 0;
  std::string fingerprint;
  /// Called once the signal has passed, while the simulation and its monitors still exist.
  std::function<void(const Simulation&, const Model&)> when_finished{};
};

struct SteppedModel {
  Traces traces;
  std::int64_t steps = 0;
  double setup_s = 0;
  double stepping_s = 0;
};

/// Sets the model up and steps it until its signal has passed.
[[nodiscard]] SteppedModel step_model(const SteppingJob& job, const RunControl& control);

}  // namespace endorange
