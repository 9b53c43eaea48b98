#include "endorange/phantoms/media_sampler.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "sampling/column_fill.hpp"

namespace endorange {
namespace {

/// The middle of half-cell number `half`, held inside the box.
double half_cell_middle_m(const Grid& grid, const Box& box, int axis, int half) {
  const GridAxis& along = grid.axes[axis];
  const double quarter_m = along.width_m(half / 2) / 4;
  return std::clamp(along.centre_m(half / 2) + (half % 2 == 0 ? -quarter_m : quarter_m), box.low_m[axis],
                    box.high_m[axis]);
}

Column extruded_beyond(Column column, const Box& box) {
  std::erase_if(column, [&](const Slab& slab) { return slab.bottom_m >= box.high_m[2]; });
  const auto last =
      std::ranges::find_if(column, [&](const Slab& slab) { return slab.bottom_m <= box.low_m[2]; });
  last->bottom_m = -std::numeric_limits<double>::infinity();
  column.erase(last + 1, column.end());
  return column;
}

struct ColumnOrder {
  bool operator()(const Column& first, const Column& second) const {
    return std::ranges::lexicographical_compare(first, second, [](const Slab& a, const Slab& b) {
      return std::pair(a.tissue, a.bottom_m) < std::pair(b.tissue, b.bottom_m);
    });
  }
};

/// Two neighbouring half-cells along an axis, and their widths.
struct HalfCells {
  std::array<int, 2> number;
  std::array<double, 2> width_m;
};

HalfCells halves_of_cell(int cell) { return {{2 * cell, 2 * cell + 1}, {1, 1}}; }

HalfCells halves_around_node(const GridAxis& axis, int node) {
  return {{std::max(2 * node - 1, 0), 2 * node}, {axis.width_m(std::max(node - 1, 0)), axis.width_m(node)}};
}

/// Fits each mixture when an edge first uses it.
class PaletteBuilder {
 public:
  PaletteBuilder(const Mixtures& mixtures, const DebyeBasis& basis, std::vector<Medium>& palette)
      : mixtures_(mixtures), basis_(basis), palette_(palette) {}

  std::uint32_t entry(std::uint32_t mixture) {
    if (mixture >= entries_.size()) entries_.resize(mixture + 1);
    std::optional<std::uint32_t>& known = entries_[mixture];
    if (!known) {
      known = static_cast<std::uint32_t>(palette_.size());
      palette_.push_back(mixture == outside_air ? Medium{}
                                                : fit_debye(mixtures_.spectrum(mixture), basis_).medium);
    }
    return *known;
  }

 private:
  const Mixtures& mixtures_;
  const DebyeBasis& basis_;
  std::vector<Medium>& palette_;
  std::vector<std::optional<std::uint32_t>> entries_;
};

}  // namespace

MediaSampler::MediaSampler(const ImplantedBody& body, const Grid& grid, const Box& box, DebyeBasis basis,
                           bool grid_corrected)
    : body_(body), grid_(grid), basis_(std::move(basis)), grid_corrected_(grid_corrected) {
  std::map<Column, std::uint32_t, ColumnOrder> numbers;
  std::vector<Column> line(std::size_t{2} * grid.axes[0].cells());
  for (int j = 0; j < 2 * grid.axes[1].cells(); ++j) {
#pragma omp parallel for
    for (int i = 0; i < 2 * grid.axes[0].cells(); ++i) {
      line[i] = extruded_beyond(
          body.column(half_cell_middle_m(grid, box, 0, i), half_cell_middle_m(grid, box, 1, j)), box);
    }
    for (const Column& column : line) {
      const auto [found, is_new] = numbers.try_emplace(column, static_cast<std::uint32_t>(columns_.size()));
      if (is_new) columns_.push_back(column);
      column_numbers_.push_back(found->second);
    }
  }
}

PlaneMedia MediaSampler::plane(int k) const {
  const GridAxis &x = grid_.axes[0], &y = grid_.axes[1], &z = grid_.axes[2];
  std::vector<PermittivitySpectrum> pure;
  for (const Tissue& tissue : body_.tissues()) {
    pure.push_back(
        permittivity_spectrum(tissue, basis_.frequencies_hz, grid_corrected_ ? z.dual_width_m(k) : 0));
  }
  Mixtures mixtures(std::move(pure));
  std::vector<std::uint32_t> in_plane, upright;  // What each column is to a level edge and to an upright one.
  MixtureParts parts;
  for (const Column& column : columns_) {
    parts.clear();
    add_thicknesses(column, z.centre_m(k) - z.dual_width_m(k), z.centre_m(k), parts);
    if (grid_corrected_) add_interface_sharpening(column, z, k, mixtures, parts);
    in_plane.push_back(mixtures.mix(Arrangement::side_by_side, parts));
    parts.clear();
    add_thicknesses(column, z.nodes_m[k], z.nodes_m[k + 1], parts);
    upright.push_back(mixtures.mix(Arrangement::in_series, parts));
  }

  // An edge's cell is four columns. Those across the edge are side by side; so are those along it if it is
  // upright, and otherwise they are in series.
  const auto edge_mixture = [&](int axis, const HalfCells& along, const HalfCells& across) {
    std::array<Mixtures::Part, 2> halves{};
    for (int a = 0; a < 2; ++a) {
      const auto part = [&](int b) -> Mixtures::Part {
        const std::size_t i = axis == 1 ? across.number[b] : along.number[a];
        const std::size_t j = axis == 1 ? along.number[a] : across.number[b];
        return {(axis == 2 ? upright : in_plane)[column_numbers_[j * 2 * x.cells() + i]], across.width_m[b]};
      };
      halves[a] = {mixtures.mix(Arrangement::side_by_side, part(0), part(1)), along.width_m[a]};
    }
    return mixtures.mix(axis == 2 ? Arrangement::side_by_side : Arrangement::in_series, halves[0], halves[1]);
  };

  PlaneMedia media;
  PaletteBuilder palette(mixtures, basis_, media.palette);
  for (int j = 0; j < y.cells(); ++j) {
    const HalfCells around_j = halves_around_node(y, j);
    for (int i = 0; i < x.cells(); ++i) {
      const HalfCells around_i = halves_around_node(x, i);
      media.edges[0].push_back(palette.entry(edge_mixture(0, halves_of_cell(i), around_j)));
      media.edges[1].push_back(palette.entry(edge_mixture(1, halves_of_cell(j), around_i)));
      media.edges[2].push_back(palette.entry(edge_mixture(2, around_i, around_j)));
    }
  }
  body_.add_metal(grid_, k, media);
  return media;
}

}  // namespace endorange
