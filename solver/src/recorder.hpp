#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "endorange/solver/simulation.hpp"
#include "endorange/solver/stencil.hpp"
#include "engine.hpp"

namespace endorange {

/// Turns the raw values of watched points into the traces of probes and ports. `model` must outlive it.
class Recorder {
 public:
  explicit Recorder(const Model& model);

  [[nodiscard]] const std::vector<YeePoint>& watched() const { return watched_; }

  /// A sample needs two steps: the one that ends at its instant, and the next, for the later H.
  [[nodiscard]] bool needs(std::int64_t step) const {
    return ends_at_sample(step) || ends_at_sample(step - 1);
  }

  /// Takes the next steps; those that are not needed have no values.
  void record(std::span<const StepIo> steps);

  [[nodiscard]] const Recording& recording() const { return recording_; }
  void set_recording(Recording recording) { recording_ = std::move(recording); }

 private:
  struct Term {
    std::size_t slot;
    double weight;
  };
  using Channel = std::vector<Term>;

  [[nodiscard]] bool ends_at_sample(std::int64_t step) const {
    return (step + 1) % model_.steps_per_sample == 0;
  }
  void append_sample(std::span<const double> step_after);

  const Model& model_;
  std::vector<YeePoint> watched_;
  std::vector<Channel> channels_;  ///< E and H of each probe, then the integral of E along each port.
  Recording recording_;
};

}  // namespace endorange
