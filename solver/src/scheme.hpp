#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "axis_coefficients.hpp"
#include "endorange/solver/model.hpp"
#include "endorange/solver/stencil.hpp"
#include "loaded_faces.hpp"

namespace endorange {

/// The factors of the old E, of the curl of H, and of each pole's history, in the new E.
using EdgeCoefficients = std::array<float, 2 + max_debye_poles>;
inline constexpr EdgeCoefficients vacuum_edge{1, 1};

/// After each step, an edge's E grows by `gain` times the drive of source number `source`.
struct Injection {
  YeePoint point;
  int source = 0;
  float gain = 0;
};

struct EdgeBranch {
  YeePoint point;
  SeriesBranch branch;
};

struct PlaneCoefficients {
  std::vector<EdgeCoefficients> palette;
  std::array<std::vector<std::uint32_t>, 3> edges;  ///< As in PlaneMedia.
  std::vector<Injection> injections;
  std::vector<EdgeBranch> branches{};
};

enum class RowMedia {
  vacuum,   ///< Such a row has no poles.
  uniform,  ///< One other medium on every edge.
  mixed
};

[[nodiscard]] RowMedia classify_row(const PlaneCoefficients& plane, int row_length, int j);

class IncidentWaves;

/// A model as the numbers of its difference equations, which every engine shares. `model` must outlive it.
class Scheme {
 public:
  explicit Scheme(const Model& model);

  [[nodiscard]] Index3 shape() const { return model_.grid.shape(); }
  [[nodiscard]] const AxisCoefficients& axis(int axis) const { return axes_[axis]; }
  [[nodiscard]] bool has_four_points() const { return model_.grid.has_four_point_differences(); }
  /// How many cells along an axis a step carries news.
  [[nodiscard]] int reach() const { return has_four_points() ? 3 : 1; }
  [[nodiscard]] int poles() const { return static_cast<int>(model_.relaxation_times_s.size()); }
  [[nodiscard]] const std::array<float, max_debye_poles>& pole_decay() const { return pole_decay_; }

  /// The ports' waveforms, the dipoles', and then those of the plane waves.
  [[nodiscard]] const std::vector<Waveform>& sources() const { return sources_; }

  [[nodiscard]] const std::vector<FaceTerms>& faces() const { return faces_; }

  /// May be called from many threads.
  [[nodiscard]] PlaneCoefficients plane(int k) const;

 private:
  /// An edge that carries a source's current.
  struct DrivenEdge {
    YeePoint point;
    int source;
    double current_density_per_drive;
    double conductivity_s_per_m;  ///< Of a port's resistance.
  };

  /// An edge of a lumped element.
  struct LumpedEdge {
    YeePoint point;
    double per_m;  ///< From the element's admittance to the edge's conductivity.
    Rlc values;
  };

  void add_port(const LumpedPort& port);
  void add_element(const LumpedElement& element);
  void add_dipole(const PointDipole& dipole);
  [[nodiscard]] EdgeCoefficients edge_coefficients(const Medium& medium) const;

  const Model& model_;
  std::array<AxisCoefficients, 3> axes_;
  std::shared_ptr<const IncidentWaves> waves_;
  std::array<float, max_debye_poles> pole_decay_{};
  std::vector<Waveform> sources_;
  std::vector<DrivenEdge> driven_edges_;
  std::vector<LumpedEdge> lumped_edges_;
  std::vector<FaceTerms> faces_;
};

}  // namespace endorange
