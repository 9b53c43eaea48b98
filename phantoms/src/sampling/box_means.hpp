#pragma once

#include <Eigen/Core>
#include <array>
#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "endorange/phantoms/body.hpp"
#include "endorange/phantoms/strips.hpp"

namespace endorange {

/// Relative permittivity at the bottom, the middle and the top of the band.
using BandValues = Eigen::Array<std::complex<float>, 3, 1>;

[[nodiscard]] inline BandValues reciprocal(const BandValues& values) {
  return values.conjugate() / values.abs2();
}

/// The means of ε and of 1/ε over some volume.
struct Blend {
  BandValues direct = BandValues::Zero();
  BandValues inverse = BandValues::Zero();

  void add(const Blend& part, double share) {
    direct += static_cast<float>(share) * part.direct;
    inverse += static_cast<float>(share) * part.inverse;
  }
  /// What the parts amount to in series.
  [[nodiscard]] BandValues harmonic() const { return reciprocal(inverse); }
};

using ColumnAt = std::function<Column(double x_m, double y_m)>;

/// The Blend in the cell around each E edge, worked out one sheet of constant y at a time. Thicknesses along
/// z are exact; sideways the body is sampled in Strips.
class BoxMeans {
 public:
  /// At i * nz + k. A box that one tissue fills points at that tissue's Blend.
  struct Sheet {
    std::vector<const Blend*> boxes;
    std::deque<Blend> mixed;
  };

  /// All must outlive it.
  BoxMeans(const Grid& grid, const ColumnAt& column_at, const std::vector<Blend>& tissues);

  /// For each direction of edge.
  [[nodiscard]] const std::array<Sheet, 3>& sheets(int j);
  void forget_before(int j);

 private:
  /// The eighths of the cells, at 2 * nz times the half along x plus the half along z.
  [[nodiscard]] const Sheet& eighths(int half_y);
  void fill_eighths(int half_x, int half_y, Sheet& sheet) const;
  [[nodiscard]] Sheet join_eighths(int axis, int j);

  const Grid& grid_;
  const ColumnAt& column_at_;
  const std::vector<Blend>& tissues_;
  std::array<Strips, 2> strips_;
  std::vector<double> levels_m_;  ///< The nodes and centres along z, in turn.
  std::map<int, Sheet> eighths_;
  std::map<int, std::array<Sheet, 3>> sheets_;
};

}  // namespace endorange
