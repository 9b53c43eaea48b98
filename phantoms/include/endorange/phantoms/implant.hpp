#pragma once

#include <optional>
#include <vector>

#include "endorange/phantoms/antenna.hpp"
#include "endorange/phantoms/body.hpp"
#include "endorange/phantoms/body_slice.hpp"
#include "endorange/solver/model.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/pulse.hpp"

namespace endorange {

/// Half the antenna's size along each axis, with its insulation.
[[nodiscard]] Vec3 antenna_half_size_m(const Antenna& antenna);

/// The largest cubic cell that keeps the antenna's gap and discs.
[[nodiscard]] double largest_cell_m(const Antenna& antenna);

/// What cells of this size would lose of the antenna, with case keys as places.
[[nodiscard]] std::vector<Fault> antenna_grid_faults(const Antenna& antenna, const Vec3& cell_m);

/// The number of x edges across the gap. If it is odd, the grid must have a cell's centre at x = 0.
[[nodiscard]] int gap_edges(const Antenna& antenna, double cell_x_m);

/// The energy of one pulse, whose peak power is 1 mW.
[[nodiscard]] double sent_energy_j(const Pulse& pulse);

/// A body with an antenna in it, at (0, 0, -depth) and along x. `body` must outlive it.
class ImplantedBody {
 public:
  /// The gap is taken to be the nearest whole number of cells.
  ImplantedBody(const Body& body, const Antenna& antenna, double depth_m, double cell_x_m);

  /// The body's tissues, then the insulation.
  [[nodiscard]] const std::vector<Tissue>& tissues() const { return tissues_; }
  [[nodiscard]] Column column(double x_m, double y_m) const;

  /// A point of the antenna that lies in the air around the body, if there is one.
  [[nodiscard]] std::optional<Vec3> exposed_point_m() const;

  /// Marks the discs' edges, if they lie in plane `k`. The grid must have a plane at the depth.
  void add_metal(const Grid& grid, int k, PlaneMedia& media) const;

  /// Adds the port or the point dipole, sending `pulse`. `grid_corrected` is as for MediaSampler.
  void add_source(const Pulse& pulse, bool grid_corrected, Model& model) const;

  [[nodiscard]] BodySlice slice(const Box& box) const;

 private:
  [[nodiscard]] bool has_discs() const { return antenna_.kind == AntennaKind::elliptic_disc; }
  [[nodiscard]] bool on_disc(double x_m, double y_m) const;
  [[nodiscard]] bool within_insulation(double x_m, double y_m) const;

  const Body& body_;
  Antenna antenna_;
  double depth_m_;
  int gap_edges_;
  std::vector<Tissue> tissues_;
};

}  // namespace endorange
