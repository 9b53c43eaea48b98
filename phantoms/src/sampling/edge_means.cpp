#include "sampling/edge_means.hpp"

#include <algorithm>
#include <cmath>

#include "endorange/solver/differences.hpp"
#include "endorange/solver/interpolation.hpp"

namespace endorange {
namespace {

// The share of the excess that moves is the cube of the contrast times the first of these, plus the second as
// far as the interface faces the edge; and at most all. They were fitted to the transmission of plane waves
// through level layers, and to a dipole's exact field over slanted ones.
constexpr float moved_if_tangential = 1.75F, moved_if_facing = 5;
constexpr float harmonic_power = 60;  ///< Of the squared normal: half is harmonic at 6° from the edge.

}  // namespace

EdgeMeans::EdgeMeans(const Grid& grid, const ColumnAt& column_at, const std::vector<Blend>& tissues)
    : means_(grid, column_at, tissues), tissues_(tissues) {
  for (int along = 0; along < 3; ++along)
    flanks_[along] = {flanks_along(grid.axes[along], false), flanks_along(grid.axes[along], true)};
}

std::vector<EdgeMeans::Flanks> EdgeMeans::flanks_along(const GridAxis& axis, bool at_centres) {
  std::vector<Flanks> all(axis.cells());
  for (int place = 0; place < axis.cells(); ++place) {
    const double own_m = span_m(axis, at_centres, place);
    all[place].per_m = static_cast<float>(1 / own_m);
    for (const int side : {0, 1}) {
      const int beside = place + 2 * side - 1;
      const int stored = std::clamp(folded_weight(axis, at_centres, {beside + axis.image_cells(), 1}).cell, 0,
                                    axis.cells() - 1);
      const double weight = at_centres ? outer_weight(axis, place + side)
                                       : (outer_weight(axis, place) + outer_weight(axis, beside)) / 2;
      all[place].places[side] = stored;
      all[place].gains[side] = static_cast<float>(std::min(-24 * weight, 1.0) *
                                                  std::min(own_m, span_m(axis, at_centres, stored)) / own_m);
    }
  }
  return all;
}

BandValues EdgeMeans::permittivity(int axis, const Box& own, const std::array<const Box*, 6>& beside,
                                   const std::array<const Flanks*, 3>& flanks) {
  BandValues mean = own.blend->direct;
  for (int side = 0; side < 6; ++side) {
    const Box& other = *beside[side];
    const int along = side / 2;
    const bool is_denser = own.blend->direct[1].real() > other.blend->direct[1].real();
    const Box &low = is_denser ? other : own, &high = is_denser ? own : other;
    const float low_eps = low.blend->direct[1].real(), step = high.blend->direct[1].real() - low_eps;
    if (step <= 0) continue;
    const float contrast = step / (low_eps + step);
    const float share =
        (moved_if_tangential + moved_if_facing * low.facing[axis]) * contrast * contrast * contrast;
    BandValues moved =
        std::min(share, 1.0F) * low.facing[along] * (low.blend->direct - low.blend->harmonic());
    // Along the edge the box's own blur is undone too, as far as that leaves the medium passive.
    if (along == axis)
      moved += std::clamp((low_eps - 1) / step, 0.0F, 1.0F / 24) * (high.blend->direct - low.blend->direct);
    mean += (is_denser ? 1.0F : -1.0F) * flanks[along]->gains[side % 2] * moved;
  }
  if (own.facing[axis] > 0.9F)
    mean += std::pow(own.facing[axis], harmonic_power) * (own.blend->harmonic() - mean);
  return mean;
}

template <class SheetAt, class Visit>
void EdgeMeans::for_each_box(int axis, int j, const SheetAt& sheet_at, const Visit& visit) const {
  const auto flanks = [&](int along) -> auto& { return flanks_[along][along == axis ? 1 : 0]; };
  const Flanks& y = flanks(1)[j];
  const auto *before = sheet_at(y.places[0]), *here = sheet_at(j), *after = sheet_at(y.places[1]);
  const std::size_t nz = flanks(2).size();
  for (std::size_t i = 0, at = 0; i < flanks(0).size(); ++i) {
    const Flanks& x = flanks(0)[i];
    for (std::size_t k = 0; k < nz; ++k, ++at) {
      const Flanks& z = flanks(2)[k];
      visit(here[at],
            std::array{&here[x.places[0] * nz + k], &here[x.places[1] * nz + k], &before[at], &after[at],
                       &here[i * nz + z.places[0]], &here[i * nz + z.places[1]]},
            std::array{&x, &y, &z});
    }
  }
}

const std::vector<EdgeMeans::Box>& EdgeMeans::boxes(int axis, int j) {
  const auto [found, is_new] = boxes_[axis].try_emplace(j);
  std::vector<Box>& sheet = found->second;
  if (!is_new) return sheet;
  sheet.reserve(flanks_[0][0].size() * flanks_[2][0].size());
  for_each_box(
      axis, j, [&](int row) { return means_.sheets(row)[axis].boxes.data(); },
      [&sheet](const Blend* own, const auto& beside, const auto& flanks) {
        Box& box = sheet.emplace_back();
        box.blend = own;
        // Both one-sided slopes count, since a central one vanishes in a thin layer.
        for (int side = 0; side < 6; ++side) {
          if (*beside[side] == own) continue;
          const std::complex<float> slope =
              ((*beside[side])->direct[1] - own->direct[1]) * flanks[side / 2]->per_m;
          box.facing[side / 2] += slope.real() * slope.real() + slope.imag() * slope.imag();
        }
        const float total = box.facing[0] + box.facing[1] + box.facing[2];
        for (int along = 0; along < 3 && total > 0; ++along) box.facing[along] /= total;
      });
  return sheet;
}

std::vector<std::uint32_t> EdgeMeans::entries(int axis, int j, const Numbering& number) {
  means_.forget_before(j - 2);
  boxes_[axis].erase(j - 2);
  std::vector<std::uint32_t> found;
  found.reserve(flanks_[0][0].size() * flanks_[2][0].size());
  for_each_box(
      axis, j, [&](int row) { return boxes(axis, row).data(); },
      [&](const Box& own, const auto& beside, const auto& flanks) {
        const bool is_tissue = std::less_equal<>()(&tissues_.front(), own.blend) &&
                               std::less_equal<>()(own.blend, &tissues_.back());
        if (!is_tissue || own.facing != std::array<float, 3>{}) {
          const BandValues eps = permittivity(axis, own, beside, flanks);
          if (!is_tissue || ((eps - own.blend->direct).abs2() > 1e-6F * eps.abs2()).any())
            return found.push_back(number(eps));
        }
        found.push_back(static_cast<std::uint32_t>(own.blend - tissues_.data()));
      });
  return found;
}

}  // namespace endorange
