#pragma once

#include <cstdint>

#include "sampling/box_means.hpp"

namespace endorange {

/// The permittivity of each E edge of a grid with four-point differences.
///
/// An interface that is slanted in the grid asks for a tensor, and an edge has one number. The arithmetic
/// mean gives the tangential field its due, and in tissue that is by far the larger; an edge takes the
/// harmonic mean only where the interface all but faces it. But a mean that blurs a dense tissue into fat or
/// air shorts the normal field there. So what the arithmetic mean has over the harmonic one moves to the
/// denser neighbours. That keeps the sum of ε, and nearly restores that of 1/ε.
class EdgeMeans {
 public:
  using Numbering = std::function<std::uint32_t(const BandValues&)>;

  /// All must outlive it.
  EdgeMeans(const Grid& grid, const ColumnAt& column_at, const std::vector<Blend>& tissues);

  /// For the edges along `axis` in sheet `j`, at i * nz + k: the tissue, or else what `number` gives for the
  /// permittivity. Sheets must be asked for in order.
  [[nodiscard]] std::vector<std::uint32_t> entries(int axis, int j, const Numbering& number);

 private:
  /// The boxes on either side of one along an axis.
  struct Flanks {
    std::array<int, 2> places{};
    std::array<float, 2> gains{};  ///< Of what they exchange with it: 1 on even cells, and 0 where c₂ is.
    float per_m = 0;
  };
  /// A box, and the squares of the parts of the interface's normal there.
  struct Box {
    const Blend* blend = nullptr;
    std::array<float, 3> facing{};
  };

  [[nodiscard]] static std::vector<Flanks> flanks_along(const GridAxis& axis, bool at_centres);
  [[nodiscard]] static BandValues permittivity(int axis, const Box& own,
                                               const std::array<const Box*, 6>& beside,
                                               const std::array<const Flanks*, 3>& flanks);
  /// Calls visit(place in the sheet, its six neighbours, their flanks) for each of `sheet_at(j)`.
  template <class SheetAt, class Visit>
  void for_each_box(int axis, int j, const SheetAt& sheet_at, const Visit& visit) const;
  [[nodiscard]] const std::vector<Box>& boxes(int axis, int j);

  BoxMeans means_;
  const std::vector<Blend>& tissues_;
  std::array<std::array<std::vector<Flanks>, 2>, 3> flanks_;  ///< By axis: of nodes, and of centres.
  std::array<std::map<int, std::vector<Box>>, 3> boxes_;
};

}  // namespace endorange
