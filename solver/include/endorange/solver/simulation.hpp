#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "endorange/solver/model.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// A strip of `rows` rows is taken `steps` time steps forward in one sweep along z.
struct TileShape {
  int rows = 16;
  int steps = 16;
};

/// None of these changes a trace by a bit, except an instruction set that lacks fused multiply-add.
struct EngineOptions {
  bool reference = false;         ///< The plain serial loop that the tuned engine is tested against.
  std::string instruction_set{};  ///< One of instruction_sets(); the best if empty.
  TileShape tile{};
};

/// Those that this program has kernels for and this processor runs, the best first.
[[nodiscard]] std::vector<std::string> instruction_sets();

/// What a simulation's memory depends on.
struct ModelSize {
  std::array<double, 3> cells{};  ///< Not integers, so that an absurd grid can be sized and refused.
  int pml_cells = 0;
  int debye_poles = 0;
  double material_fraction = 1;  ///< Of the z planes that are not all vacuum.
  double probes = 0;
  double samples = 0;
};

[[nodiscard]] double simulation_memory_bytes(const ModelSize& size);

/// Maxwell's equations on a Yee grid, from rest. Runs on OpenMP's number of threads.
class Simulation {
 public:
  explicit Simulation(Model model, const EngineOptions& options = {});
  ~Simulation();

  /// Throws std::runtime_error, with the place, if the fields diverge.
  void advance(std::int64_t steps);

  [[nodiscard]] std::int64_t steps() const;
  [[nodiscard]] double time_s() const;
  [[nodiscard]] const Traces& traces() const;

  /// Where E is strongest, in words, for messages.
  [[nodiscard]] std::string strongest_field_place() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace endorange
