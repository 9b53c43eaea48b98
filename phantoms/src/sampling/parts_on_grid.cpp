#include "sampling/parts_on_grid.hpp"

#include <algorithm>
#include <cmath>
#include "endorange/support/vectors.hpp"

namespace endorange {

PartsOnGrid::PartsOnGrid(const PlacedParts& parts, std::uint32_t first_material, const Grid& grid)
    : parts_(parts), first_material_(first_material), grid_(grid) {
  const Grid whole = grid.unfolded();
  for (const PlacedParts::Piece& piece : parts.pieces()) {
    NodeRange& range = ranges_.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const GridAxis& along = grid.axes[axis];
      range[0][axis] = std::max(along.nearest_node(piece.bounds.low_m[axis]) - 1, 0);
      range[1][axis] = std::min(along.nearest_node(piece.bounds.high_m[axis]) + 1, along.cells() - 1);
    }
    if (!piece.is_metal || piece.is_corner) continue;
    const Solid& solid = piece.solid;
    const bool is_cylinder = !solid.is_round[0] && solid.is_round[1] && solid.half_m[0] > 0;
    const int longest = is_cylinder ? 0 : main_axis(solid.half_m);
    add_line(
        ranges_.size() - 1,
        whole.staircase(
            as_vec3(as_vector(solid.centre_m) - solid.half_m[longest] * as_vector(solid.axes[longest])),
            as_vec3(as_vector(solid.centre_m) + solid.half_m[longest] * as_vector(solid.axes[longest]))));
  }
  for (const auto& pair : parts.contacts()) contacts_.insert(pair);

  const LumpedPort& port = parts.port();
  for (const Vec3& terminal_m : {port.negative_m, port.positive_m}) {
    const std::size_t piece = parts.piece_at(terminal_m).value();
    // A shape may end in a point, which the grid could cut off from the port.
    const Eigen::Vector3d inwards_m = as_vector(parts.pieces()[piece].solid.centre_m) - as_vector(terminal_m);
    const double gap_m = (as_vector(port.positive_m) - as_vector(port.negative_m)).norm();
    const Vec3 inside_m =
        as_vec3(as_vector(terminal_m) + (gap_m / std::max(inwards_m.norm(), gap_m)) * inwards_m);
    for (const auto& line : whole.staircases(terminal_m, inside_m, port.width_m)) add_line(piece, line);
  }
  for (const auto& line : whole.staircases(port.negative_m, port.positive_m, port.width_m)) {
    for (std::size_t step = 1; step < line.size(); ++step) {
      if (const auto low = stored(std::min(line[step - 1], line[step])))
        port_edges_.insert({*low, axis_between(line[step - 1], line[step])});
      if (const auto node = stored(line[step]); node && step + 1 < line.size()) inside_port_.insert(*node);
    }
  }
}

std::optional<Index3> PartsOnGrid::stored(Index3 node) const {
  for (int axis = 0; axis < 3; ++axis) node[axis] -= grid_.axes[axis].image_cells();
  return std::ranges::min(node) < 0 ? std::nullopt : std::optional(node);
}

void PartsOnGrid::add_line(std::size_t piece, const std::vector<Index3>& nodes) {
  for (const Index3& of_whole : nodes) {
    if (const auto node = stored(of_whole)) lines_[(*node)[2]].emplace(*node, piece);
  }
}

bool PartsOnGrid::has_node(const Solid& solid, const Index3& node) const {
  // As at the rim of a disc antenna. A sheet takes the nearest nodes, and at a tie those of one side.
  constexpr double rim_cells = 0.2, tie = 1e-6;
  Vec3 point_m = grid_.node_m(node), half_m = solid.half_m, cell_m{};
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_beyond = point_m[axis] > solid.centre_m[axis] && node[axis] > 0;
    cell_m[axis] = grid_.axes[axis].width_m(node[axis] - (is_beyond ? 1 : 0));
  }
  for (int own = 0; own < 3; ++own) {
    double own_cell_m = 0;
    for (int axis = 0; axis < 3; ++axis) own_cell_m += std::abs(solid.axes[own][axis]) * cell_m[axis];
    half_m[own] += rim_cells * own_cell_m;
    if (solid.is_round[own] || half_m[own] >= own_cell_m / 2) continue;
    half_m[own] = own_cell_m / 2;
    point_m = as_vec3(as_vector(point_m) + (tie * own_cell_m) * as_vector(solid.axes[own]));
  }
  return solid.holds(point_m, half_m);
}

std::map<std::size_t, std::vector<std::size_t>> PartsOnGrid::metal_nodes(int k) const {
  std::map<std::size_t, std::vector<std::size_t>> nodes;
  const auto add = [&](const Index3& node, std::size_t piece) {
    if (!inside_port_.contains(node))
      nodes[std::size_t{1} * node[1] * grid_.axes[0].cells() + node[0]].push_back(piece);
  };
  for (std::size_t piece = 0; piece < ranges_.size(); ++piece) {
    const auto& [first, last] = ranges_[piece];
    if (!parts_.pieces()[piece].is_metal || k < first[2] || k > last[2]) continue;
    for (int j = first[1]; j <= last[1]; ++j) {
      for (int i = first[0]; i <= last[0]; ++i) {
        if (has_node(parts_.pieces()[piece].solid, {i, j, k})) add({i, j, k}, piece);
      }
    }
  }
  if (const auto line = lines_.find(k); line != lines_.end()) {
    for (const auto& [node, piece] : line->second) add(node, piece);
  }
  return nodes;
}

void PartsOnGrid::mark_metal(int k, PlaneMedia& media) const {
  const auto here = metal_nodes(k);
  if (here.empty()) return;
  const auto above = metal_nodes(k + 1);
  const auto row = static_cast<std::size_t>(grid_.axes[0].cells());
  for (const auto& [place, pieces] : here) {
    const Index3 node{static_cast<int>(place % row), static_cast<int>(place / row), k};
    for (int axis = 0; axis < 3; ++axis) {
      const auto& plane = axis == 2 ? above : here;
      const auto end = plane.find(place + std::array<std::size_t, 3>{1, row, 0}[axis]);
      if (end == plane.end() || port_edges_.contains({node, axis})) continue;
      Vec3 middle_m = grid_.node_m(node);
      middle_m[axis] = grid_.axes[axis].centre_m(node[axis]);
      for (const std::size_t first : pieces) {
        for (const std::size_t second : end->second) {
          if ((first == second || contacts_.contains(std::minmax(first, second))) &&
              !parts_.is_cut_away(std::min(first, second), middle_m))
            media.edges[axis][place] = PlaneMedia::metal;
        }
      }
    }
  }
}

std::uint32_t PartsOnGrid::along_line(const std::vector<std::size_t>& pieces, const Vec3& from_m, int axis,
                                      double length_m, std::uint32_t around, Mixtures& mixtures) const {
  std::map<double, std::uint32_t> from_place{{0.0, around}};  // The material from each place to the next.
  for (const std::size_t number : pieces) {
    const PlacedParts::Piece& piece = parts_.pieces()[number];
    const auto span_m = piece.solid.span_m(from_m, axis);
    if (!span_m || (*span_m)[0] >= length_m || (*span_m)[1] <= 0) continue;
    const double low_m = std::max((*span_m)[0], 0.0), high_m = (*span_m)[1];
    const std::uint32_t after = std::prev(from_place.upper_bound(high_m))->second;
    from_place.erase(from_place.lower_bound(low_m), from_place.upper_bound(high_m));
    from_place[low_m] = first_material_ + static_cast<std::uint32_t>(piece.part);
    if (high_m < length_m) from_place[high_m] = after;
  }
  std::vector<Mixtures::Part> series;
  for (auto stretch = from_place.begin(); stretch != from_place.end(); ++stretch) {
    const auto next = std::next(stretch);
    series.push_back({stretch->second, (next == from_place.end() ? length_m : next->first) - stretch->first});
  }
  return mixtures.mix(Arrangement::in_series, series);
}

void PartsOnGrid::fill_dielectrics(int k, Mixtures& mixtures, PlaneMedia& media) const {
  constexpr double beside_cells = 1e-3;
  const auto row = static_cast<std::size_t>(grid_.axes[0].cells());
  std::map<std::size_t, std::vector<std::size_t>> near;
  for (std::size_t piece = 0; piece < ranges_.size(); ++piece) {
    const auto& [first, last] = ranges_[piece];
    if (parts_.pieces()[piece].is_metal || k < first[2] || k > last[2]) continue;
    for (int j = first[1]; j <= last[1]; ++j) {
      for (int i = first[0]; i <= last[0]; ++i) near[j * row + i].push_back(piece);
    }
  }
  std::vector<Mixtures::Part> sides;
  for (const auto& [place, pieces] : near) {
    const Index3 node{static_cast<int>(place % row), static_cast<int>(place / row), k};
    for (int axis = 0; axis < 3; ++axis) {
      std::uint32_t& entry = media.edges[axis][place];
      sides.clear();
      for (int quarter = 0; quarter < 4; ++quarter) {
        Vec3 from_m = grid_.node_m(node);
        double area_m2 = 1;
        for (const int turn : {1, 2}) {
          const int across = (axis + turn) % 3;
          const bool is_below = (quarter & turn) != 0;
          const double cell_m = grid_.axes[across].width_m(std::max(node[across] - (is_below ? 1 : 0), 0));
          from_m[across] += (is_below ? -beside_cells : beside_cells) * cell_m;
          area_m2 *= cell_m;
        }
        const std::uint32_t material =
            along_line(pieces, from_m, axis, grid_.axes[axis].width_m(node[axis]), entry, mixtures);
        const auto same = std::ranges::find(sides, material, &Mixtures::Part::material);
        if (same == sides.end()) {
          sides.push_back({material, area_m2});
        } else {
          same->amount += area_m2;
        }
      }
      entry = mixtures.mix(Arrangement::side_by_side, sides);
    }
  }
}

}  // namespace endorange
