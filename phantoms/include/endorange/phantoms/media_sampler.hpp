#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "endorange/phantoms/debye_fit.hpp"
#include "endorange/phantoms/implant.hpp"
#include "endorange/phantoms/strips.hpp"
#include "endorange/solver/model.hpp"

namespace endorange {

class Mixtures;
class PartsOnGrid;
class SharpenedMedia;
class SubCellMetal;

/// The Grid::step_share that the corrections to its antennas' staircases need.
[[nodiscard]] double antenna_step_share(const ImplantedBody& body, const Grid& grid);

/// The Grid::step_share, 1 or more, that Yee's scheme allows in `body`. `eps_inf` is that of each tissue's
/// Debye fit. The implant's insulation may be anywhere.
[[nodiscard]] double tissue_step_share(const Body& body, const Grid& grid, std::span<const double> eps_inf,
                                       double insulation_eps);

/// Puts a body on a grid. Each E edge gets the mean of what fills the cell around it: the arithmetic mean
/// across the edge and the harmonic mean along it, refitted on the shared poles. Thicknesses along z are
/// exact; sideways the body is sampled in Strips. On a grid with four-point differences the means are
/// sharpened, except around antennas, where the differences are Yee's.
class MediaSampler {
 public:
  /// On Yee's grid the body goes on beyond `box` as it is on the box's faces. With four-point differences it
  /// keeps its own shape there, since a slanted interface would scatter from the kink. `grid_corrected`
  /// cancels the leading errors of Yee's grid for waves along z, in each tissue's wavenumber and at each
  /// interface. `body` and `grid` must outlive this.
  MediaSampler(const ImplantedBody& body, const Grid& grid, const Box& box, DebyeBasis basis,
               bool grid_corrected);

  /// May be called from many threads.
  [[nodiscard]] PlaneMedia plane(int k) const;

  /// For Model::faces, at the grid's time step. The planes' media are right only together with these.
  [[nodiscard]] std::vector<LoadedFace> faces() const;

 private:
  /// Gives numbers of `mixtures` to the edges of the plain cells.
  void mix_columns(int k, Mixtures& mixtures, PlaneMedia& media) const;

  const ImplantedBody& body_;
  const Grid& grid_;
  DebyeBasis basis_;
  bool grid_corrected_;
  AntennaEdges antenna_;
  std::vector<std::shared_ptr<const PartsOnGrid>> custom_;
  std::shared_ptr<const SubCellMetal> sub_cell_;
  std::shared_ptr<const SharpenedMedia> sharpened_;  ///< With four-point differences.
  /// Along each axis, the cells whose differences are Yee's. Where those of all three meet, so are the means.
  std::array<std::vector<int>, 3> plain_cells_;
  std::array<Strips, 2> strips_;
  std::vector<Column> columns_;                ///< The distinct ones.
  std::vector<std::uint32_t> column_numbers_;  ///< Where each two strips cross, x fastest.
};

}  // namespace endorange
