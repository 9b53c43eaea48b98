#pragma once

#include <string>

#include "endorange/simulation/run_control.hpp"
#include "endorange/solver/simulation.hpp"

namespace endorange {

/// A run with a receiving antenna is several simulations. Those that are finished wait here for the last.
[[nodiscard]] std::filesystem::path finished_stage_file(std::filesystem::path checkpoint, std::size_t stage);

/// Removes the checkpoint, and the finished stages beside it.
void remove_checkpoint(const std::filesystem::path& checkpoint);

/// The saved state of one run, in the file that `control` names. All its ranks make the same calls.
class Checkpoint {
 public:
  /// `control` must outlive it.
  Checkpoint(const RunControl& control, std::string fingerprint)
      : control_(control), fingerprint_(std::move(fingerprint)) {}

  /// Takes a simulation at rest to the saved state, and returns the seconds of stepping that led there. A
  /// file that is not whole, or not this run's, is set aside, and the simulation stays at rest.
  double resume(Simulation& simulation) const;

  /// Returns, on the first rank, why it failed; nothing if it did not. The file then stays as it was.
  [[nodiscard]] std::string save(const Simulation& simulation, double stepping_s) const;

 private:
  [[nodiscard]] double load(Simulation& simulation) const;
  void set_aside(const std::string& reason) const;

  const RunControl& control_;
  std::string fingerprint_;
};

}  // namespace endorange
