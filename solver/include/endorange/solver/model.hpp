#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "endorange/solver/grid.hpp"
#include "endorange/solver/medium.hpp"
#include "endorange/solver/monitor.hpp"
#include "endorange/support/circuit.hpp"

namespace endorange {

/// The media on the E edges of one z plane of cells.
struct PlaneMedia {
  static constexpr std::uint32_t metal = std::numeric_limits<std::uint32_t>::max();

  std::vector<Medium> palette;
  /// For each direction, at j * nx + i: a position in the palette, or `metal`.
  std::array<std::vector<std::uint32_t>, 3> edges;
};

/// The absorbing layers: the outermost cells of the grid, on each face that is no mirror. Media may run into
/// them.
struct Pml {
  int cells = 8;
  double lowest_frequency_hz = 0;  ///< That has to be absorbed. It sets the CFS frequency shift.
};

/// A function of the time in seconds since the start.
using Waveform = std::function<double(double)>;

/// Where two media meet, such as the skin under a receiver. Fields jump or kink there, so a point beside it
/// is interpolated from its own side alone.
struct Interface {
  Vec3 point_m{};
  Vec3 normal{0, 0, 1};  ///< A unit vector, towards that side.
  bool is_denser_side = false;
};

/// What keeps the interpolation to a point from reaching across a jump of the field.
struct Surroundings {
  static constexpr double far_m = std::numeric_limits<double>::infinity();

  /// For a point in the air, where fields change slowly.
  std::optional<Interface> interface {};
  /// How far the point's own medium goes along each axis. Each component of E stays within it along its own.
  Box medium{{-far_m, -far_m, -far_m}, {far_m, far_m, far_m}};
  /// Ends of that medium that lie at a slant in the grid, where all components of E jump. If there is one,
  /// the other ends follow, each as a plane across its axis.
  std::vector<Interface> slanted_ends{};
  /// Of the waves in that medium, at the ends of the band.
  std::array<double, 2> wavenumbers_per_m{};
};

/// It is spread with the weights with which a Probe in its place gathers.
struct PointDipole {
  Vec3 position_m{};
  Vec3 direction{1, 0, 0};  ///< Its length scales the moment.
  Waveform moment_a_m;
  Surroundings surroundings{};
};

/// A plane wave in vacuum. It must be 0 at the start wherever it is within three cells of Model::total_field.
struct IncidentWave {
  Vec3 direction{0, 0, -1};    ///< Of travel; a unit vector.
  Vec3 polarization{1, 0, 0};  ///< Across that. Its length scales the field.
  Vec3 origin_m{};
  Waveform e_v_per_m;     ///< At the origin. Its mean must be 0.
  double duration_s = 0;  ///< After which it is 0.
};

/// A voltage source and its resistance, along the grid's staircase from one terminal to the other.
struct LumpedPort {
  Vec3 negative_m{};
  Vec3 positive_m{};
  double resistance_ohm = 50;
  Waveform source_v;
  /// Across a flat strip, from one rim to the other. A mere line's inductance grows as the cells shrink.
  Vec3 width_m{};
};

/// Spread over the edges that a port with these terminals would have. Two must not share an edge.
struct LumpedElement {
  Vec3 from_m{};
  Vec3 to_m{};
  Rlc values{};
  Vec3 width_m{};
};

/// A face beside metal that is not where the edges are, or that has loss. It must be outside the PML.
struct LoadedFace {
  Index3 cell{};
  int axis = 0;               ///< Of its H.
  double permeability = 1;    ///< Relative. Below 1 it may need a shorter time step.
  double resistance_ohm = 0;  ///< Takes a voltage off its rim, for the integral of H along its dual edge.
};

struct Probe {
  Vec3 position_m{};
  Surroundings surroundings{};
};

/// All that the solver needs to know. Sources and probes are those of the unfolded grid, and the sources
/// must have the symmetry of its mirrors.
struct Model {
  Grid grid;
  Pml pml;
  double time_step_s = 0;
  int steps_per_sample = 1;
  std::vector<double> relaxation_times_s;
  /// Called for the z planes that this rank holds, from many threads, and only while a Simulation is being
  /// constructed.
  std::function<PlaneMedia(int)> sample_plane;
  /// Traces::source is the waveform of the first wave, or else of the first port, or else of the first
  /// dipole.
  std::vector<LumpedPort> ports;
  std::vector<PointDipole> dipoles;
  std::vector<IncidentWave> waves{};
  /// Outside it there is only what is scattered of the waves. Three cells to either side of its faces must be
  /// vacuum, and no PML.
  Box total_field{};
  std::vector<Probe> probes;
  std::vector<FieldMonitor> monitors;
  int steps_per_monitor_sample = 1;
  std::vector<LumpedElement> elements{};
  std::vector<LoadedFace> faces{};  ///< Each at most once.
};

}  // namespace endorange
