#pragma once

#include <functional>
#include <string>
#include <vector>

#include "endorange/support/geometry.hpp"

namespace endorange {

class Hdf5Archive;

/// The group of a run's file whose dataset E has the fields of its PointMonitor: by point, frequency,
/// component, and real and imaginary part.
inline constexpr const char* point_fields_group = "field_map";

/// The phasors of E at any points, for a source of 1. The scene's grid must have no mirror.
struct PointMonitor {
  std::vector<Vec3> points_m;  ///< In the results' frame. Beyond the simulated box, E is given as zero.
  std::vector<double> frequencies_hz;
  /// Adds to that group what tells what the points are. It may be empty.
  std::function<void(const Hdf5Archive&)> describe{};
  std::string digest{};  ///< Of all these.
  /// Each point is where a point dipole lies, and not one of the very many between which a map interpolates.
  bool are_dipoles = false;
};

}  // namespace endorange
