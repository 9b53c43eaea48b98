#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/solver/model.hpp"
#include "endorange/support/ranks.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

/// A strip of `rows` rows is taken `steps` time steps forward in one sweep along z. With four-point
/// differences, rows count in threes. A brick is a part of the strip that takes all those steps before the
/// next.
struct TileShape {
  int rows = 0;
  int steps = 0;
  int brick_rows = rows;
  int brick_planes = 1;
};

/// On a GPU, a block of `columns` by `rows` threads walks up `planes` planes.
struct GpuTile {
  int columns = 0;
  int rows = 0;
  int planes = 0;
};

/// None of these changes a trace by a bit, except an instruction set that lacks fused multiply-add.
struct EngineOptions {
  bool reference = false;           ///< The plain serial loop that the tuned engine is tested against.
  std::string instruction_set{};    ///< One of instruction_sets(); the best if empty.
  std::optional<TileShape> tile{};  ///< By default, from the caches and the number of threads.
  Ranks
      ranks{};  ///< That share the grid, in slabs along z. All make the same calls, and get the same traces.
  std::string device = "cpu";  ///< One of list_devices(). A GPU holds the whole grid, so it takes no `ranks`.
  std::optional<GpuTile> gpu_tile{};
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
  bool four_points = false;
};

[[nodiscard]] double simulation_memory_bytes(const ModelSize& size);

/// The most of that memory that one of `ranks` needs, with its halos, if they share a grid of so many z
/// planes.
[[nodiscard]] double rank_memory_share(double planes, int ranks);

struct PlaneRange {
  int first = 0;
  int end = 0;

  [[nodiscard]] int count() const { return end - first; }
  [[nodiscard]] bool contains(int k) const { return first <= k && k < end; }
};

/// All of a simulation's state that is not in the grid.
struct Recording {
  std::int64_t steps = 0;
  Traces traces;
  std::vector<double> unfinished_sample;
};

/// Maxwell's equations on Yee's staggered grid, from rest. Runs on OpenMP's number of threads.
class Simulation {
 public:
  explicit Simulation(Model model, const EngineOptions& options = {});
  ~Simulation();

  /// Throws std::runtime_error, with the place, if the fields diverge.
  void advance(std::int64_t steps);

  [[nodiscard]] Index3 shape() const;
  [[nodiscard]] std::int64_t steps() const;
  [[nodiscard]] double time_s() const;
  [[nodiscard]] const Traces& traces() const;

  /// The sums of one of the model's monitors in plane `k`, in V/m and A/m times the kernels' unit. All ranks
  /// ask for the same plane, and all get it.
  [[nodiscard]] std::vector<float> monitor_plane(std::size_t monitor, int k) const;

  /// Where E is strongest, in words, for messages.
  [[nodiscard]] std::string strongest_field_place() const;

  // A simulation of the same model that is given the recording and the state of its own planes goes on as
  // this one would, whatever its EngineOptions. Different planes may be handled by different threads.
  [[nodiscard]] const Recording& recording() const;
  void set_recording(Recording recording);
  [[nodiscard]] PlaneRange own_planes() const;
  [[nodiscard]] std::size_t plane_state_floats(int k) const;
  void get_plane_state(int k, std::span<float> state) const;
  void set_plane_state(int k, std::span<const float> state);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace endorange
