#include "endorange/phantoms/media_sampler.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "endorange/solver/differences.hpp"
#include "sampling/column_fill.hpp"
#include "sampling/parts_on_grid.hpp"
#include "sampling/sharpened_media.hpp"
#include "sampling/step_in_tissue.hpp"
#include "sampling/sub_cell_metal.hpp"

namespace endorange {
namespace {

Column extruded_beyond(Column column, const Box& box) {
  std::erase_if(column, [&](const Slab& slab) { return slab.bottom_m >= box.high_m[2]; });
  const auto last =
      std::ranges::find_if(column, [&](const Slab& slab) { return slab.bottom_m <= box.low_m[2]; });
  last->bottom_m = -std::numeric_limits<double>::infinity();
  column.erase(last + 1, column.end());
  return column;
}

std::vector<int> plain_cells(const GridAxis& axis) {
  std::vector<int> cells;
  for (int cell = 0; cell < axis.cells(); ++cell) {
    if (outer_weight(axis, cell) == 0 && outer_weight(axis, cell + 1) == 0) cells.push_back(cell);
  }
  return cells;
}

/// Those that the edges of these cells take their means from.
std::set<int> strips_of(const std::vector<int>& cells, const Strips& strips) {
  std::set<int> used;
  for (const int cell : cells) {
    for (int strip = strips.around_node(cell).begin; strip < strips.of_cell(cell).end; ++strip)
      used.insert(strip);
  }
  return used;
}

struct ColumnOrder {
  bool operator()(const Column& first, const Column& second) const {
    return std::ranges::lexicographical_compare(first, second, [](const Slab& a, const Slab& b) {
      return std::pair(a.tissue, a.bottom_m) < std::pair(b.tissue, b.bottom_m);
    });
  }
};

/// What the columns in each edge's cell amount to in one plane.
class EdgeMixer {
 public:
  EdgeMixer(const std::array<Strips, 2>& strips, const std::vector<std::uint32_t>& column_numbers,
            Mixtures& mixtures)
      : strips_(strips), column_numbers_(column_numbers), mixtures_(mixtures) {}

  /// Columns across the edge are side by side. So are those along it if it is upright, and otherwise they
  /// are in series. `of_column` is what each column is to the edge.
  std::uint32_t mixture(int axis, int i, int j, const std::vector<std::uint32_t>& of_column) {
    const int along = axis == 1 ? 1 : 0, across = 1 - along;
    const std::array ranges{axis == 0 ? strips_[0].of_cell(i) : strips_[0].around_node(i),
                            axis == 1 ? strips_[1].of_cell(j) : strips_[1].around_node(j)};
    const std::array<std::size_t, 2> strides{1, strips_[0].middles_m().size()};
    const auto material = [&](int a, int b) {
      return of_column[column_numbers_[a * strides[along] + b * strides[across]]];
    };
    const std::uint32_t first = material(ranges[along].begin, ranges[across].begin);
    std::uint32_t differences = 0;
    for (int a = ranges[along].begin; a < ranges[along].end; ++a) {
      for (int b = ranges[across].begin; b < ranges[across].end; ++b) differences |= material(a, b) ^ first;
    }
    if (differences == 0) return first;

    slices_.clear();
    for (int a = ranges[along].begin; a < ranges[along].end; ++a) {
      columns_.clear();
      for (int b = ranges[across].begin; b < ranges[across].end; ++b) {
        add(columns_, material(a, b), strips_[across].width_m(b));
      }
      add(slices_, mixtures_.mix(Arrangement::side_by_side, columns_), strips_[along].width_m(a));
    }
    return mixtures_.mix(axis == 2 ? Arrangement::side_by_side : Arrangement::in_series, slices_);
  }

 private:
  static void add(MixtureParts& parts, std::uint32_t material, double amount) {
    const auto same = std::ranges::find(parts, material, &Mixtures::Part::material);
    if (same == parts.end()) {
      parts.push_back({material, amount});
    } else {
      same->amount += amount;
    }
  }

  const std::array<Strips, 2>& strips_;
  const std::vector<std::uint32_t>& column_numbers_;
  Mixtures& mixtures_;
  MixtureParts columns_, slices_;
};

/// Fits each mixture when an edge first uses it.
class PaletteBuilder {
 public:
  PaletteBuilder(const Mixtures& mixtures, const DebyeBasis& basis, std::vector<Medium>& palette)
      : mixtures_(mixtures), basis_(basis), palette_(palette) {}

  /// The mixtures from `first` on are the media that the palette starts with.
  void know_from(std::uint32_t first) {
    entries_.resize(first);
    for (std::uint32_t entry = 0; entry < palette_.size(); ++entry) entries_.emplace_back(entry);
  }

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

std::vector<std::shared_ptr<const PartsOnGrid>> custom_antennas_on(const Grid& grid,
                                                                   const ImplantedBody& body) {
  std::vector<std::shared_ptr<const PartsOnGrid>> antennas;
  antennas.reserve(body.custom_antennas().size());
  for (const auto& [parts, first_material] : body.custom_antennas())
    antennas.push_back(std::make_shared<PartsOnGrid>(*parts, first_material, grid));
  return antennas;
}

}  // namespace

double antenna_step_share(const ImplantedBody& body, const Grid& grid) {
  const double limit_s = SubCellMetal(custom_antennas_on(grid, body), grid).stable_time_step_s();
  return std::min(1.0, grid.step_share * limit_s / grid.stable_time_step_s());
}

MediaSampler::MediaSampler(const ImplantedBody& body, const Grid& grid, const Box& box, DebyeBasis basis,
                           bool grid_corrected)
    : body_(body),
      grid_(grid),
      basis_(std::move(basis)),
      grid_corrected_(grid_corrected && !grid.has_four_point_differences()),
      antenna_(body.antenna_edges(grid)),
      custom_(custom_antennas_on(grid, body)),
      sub_cell_(std::make_shared<SubCellMetal>(custom_, grid)),
      strips_{Strips(grid.axes[0]), Strips(grid.axes[1])} {
  const auto column_at = [&](double x_m, double y_m) {
    if (grid.has_four_point_differences()) return body.column_to_sample(x_m, y_m);
    return extruded_beyond(body.column_to_sample(std::clamp(x_m, box.low_m[0], box.high_m[0]),
                                                 std::clamp(y_m, box.low_m[1], box.high_m[1])),
                           box);
  };
  if (grid.has_four_point_differences())
    sharpened_ = std::make_shared<SharpenedMedia>(grid, column_at, body.tissues(), basis_);
  std::ranges::transform(grid.axes, plain_cells_.begin(), plain_cells);

  std::map<Column, std::uint32_t, ColumnOrder> numbers;
  const std::vector<double>&x_m = strips_[0].middles_m(), &y_m = strips_[1].middles_m();
  const std::set<int> along_x = strips_of(plain_cells_[0], strips_[0]);
  column_numbers_.resize(x_m.size() * y_m.size());
  for (const int b : strips_of(plain_cells_[1], strips_[1])) {
    for (const int a : along_x) {
      const auto [found, is_new] =
          numbers.try_emplace(column_at(x_m[a], y_m[b]), static_cast<std::uint32_t>(columns_.size()));
      if (is_new) columns_.push_back(found->first);
      column_numbers_[b * x_m.size() + a] = found->second;
    }
  }
}

void MediaSampler::mix_columns(int k, Mixtures& mixtures, PlaneMedia& media) const {
  const GridAxis &x = grid_.axes[0], &y = grid_.axes[1], &z = grid_.axes[2];
  std::vector<std::uint32_t> in_plane, upright;  // What each column is to a level edge and to an upright one.
  MixtureParts parts;
  const double lowest_m = k < 2 ? z.nodes_m[0] - z.width_m(0) : z.centre_m(k - 2),
               highest_m = z.nodes_m[std::min(k + 2, z.cells())];
  for (const Column& column : columns_) {
    if (const std::optional<TissueIndex> only = only_tissue(column, lowest_m, highest_m)) {
      in_plane.push_back(*only);
      upright.push_back(*only);
      continue;
    }
    parts.clear();
    add_thicknesses(column, z.centre_m(k) - z.dual_width_m(k), z.centre_m(k), parts);
    if (grid_corrected_) add_interface_sharpening(column, z, k, mixtures, parts);
    in_plane.push_back(mixtures.mix(Arrangement::side_by_side, parts));
    parts.clear();
    add_thicknesses(column, z.nodes_m[k], z.nodes_m[k + 1], parts);
    upright.push_back(mixtures.mix(Arrangement::in_series, parts));
  }

  EdgeMixer mixer(strips_, column_numbers_, mixtures);
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<std::uint32_t>& of_column = axis == 2 ? upright : in_plane;
    if (!sharpened_) {
      media.edges[axis].assign(std::size_t{1} * x.cells() * y.cells(), of_column[0]);
      if (std::ranges::count(of_column, of_column[0]) == std::ssize(of_column)) continue;
    }
    for (const int j : plain_cells_[1]) {
      for (const int i : plain_cells_[0])
        media.edges[axis][std::size_t{1} * j * x.cells() + i] = mixer.mixture(axis, i, j, of_column);
    }
  }
}

PlaneMedia MediaSampler::plane(int k) const {
  const GridAxis &x = grid_.axes[0], &z = grid_.axes[2];
  PlaneMedia media = sharpened_ ? sharpened_->plane(k) : PlaneMedia{};
  const bool is_plain = std::ranges::binary_search(plain_cells_[2], k);
  if (!is_plain && antenna_.metal.empty() && custom_.empty()) return media;
  std::vector<PermittivitySpectrum> spectra;
  for (const Tissue& tissue : body_.tissues()) {
    spectra.push_back(
        permittivity_spectrum(tissue, basis_.frequencies_hz, grid_corrected_ ? z.dual_width_m(k) : 0));
  }
  spectra.emplace_back(basis_.frequencies_hz.size(), 1e12);  // Metal, as a part of an edge.
  const auto first_sharpened = static_cast<std::uint32_t>(spectra.size());
  for (const Medium& medium : media.palette) {
    PermittivitySpectrum& spectrum = spectra.emplace_back(basis_.frequencies_hz.size());
    std::ranges::transform(basis_.frequencies_hz, spectrum.begin(), [&](double frequency_hz) {
      return relative_permittivity(medium, basis_.relaxation_times_s, frequency_hz);
    });
  }
  for (auto& entries : media.edges) {
    for (std::uint32_t& entry : entries) entry += first_sharpened;
  }
  Mixtures mixtures(std::move(spectra));
  if (is_plain) mix_columns(k, mixtures, media);
  PaletteBuilder palette(mixtures, basis_, media.palette);
  palette.know_from(first_sharpened);

  const auto entry_of = [&](const GridEdge& edge) -> std::uint32_t& {
    return media.edges[edge.axis][std::size_t{1} * edge.node[1] * x.cells() + edge.node[0]];
  };
  const std::uint32_t insulation = body_.insulation();
  const auto metal = static_cast<std::uint32_t>(body_.tissues().size());
  for (const CoatedEdge& coated : antenna_.coated) {
    if (coated.edge.node[2] != k) continue;
    std::uint32_t& entry = entry_of(coated.edge);
    entry = mixtures.mix(Arrangement::in_series,
                         std::array<Mixtures::Part, 3>{{{insulation, coated.insulation},
                                                        {entry, coated.tissue},
                                                        {metal, 1 - coated.insulation - coated.tissue}}});
  }
  for (const auto& antenna : custom_) antenna->fill_dielectrics(k, mixtures, media);
  for (auto& entries : media.edges) {
    for (std::uint32_t& entry : entries) entry = palette.entry(entry);
  }
  for (const GridEdge& edge : antenna_.metal) {
    if (edge.node[2] == k) entry_of(edge) = PlaneMedia::metal;
  }
  for (const auto& antenna : custom_) antenna->mark_metal(k, media);
  sub_cell_->scale_edges(k, media);
  if (grid_.step_share > 1) keep_stable(grid_, k, media);
  return media;
}

std::vector<LoadedFace> MediaSampler::faces() const { return sub_cell_->faces(); }

}  // namespace endorange
