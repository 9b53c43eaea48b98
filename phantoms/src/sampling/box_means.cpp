#include "sampling/box_means.hpp"

#include <algorithm>

#include "sampling/column_fill.hpp"

namespace endorange {
namespace {

/// The two halves of cells that make up a cell, or the dual cell around a node.
struct Halves {
  std::array<int, 2> numbers;
  std::array<double, 2> shares;

  Halves(const GridAxis& axis, bool at_centre, int place)
      : numbers{at_centre ? 2 * place : std::max(2 * place - 1, 0), at_centre ? 2 * place + 1 : 2 * place} {
    const double low_m = axis.width_m(numbers[0] / 2), high_m = axis.width_m(numbers[1] / 2);
    shares = {low_m / (low_m + high_m), high_m / (low_m + high_m)};
  }
};

}  // namespace

BoxMeans::BoxMeans(const Grid& grid, const ColumnAt& column_at, const std::vector<Blend>& tissues)
    : grid_(grid),
      column_at_(column_at),
      tissues_(tissues),
      strips_{Strips(grid.axes[0]), Strips(grid.axes[1])} {
  const GridAxis& z = grid.axes[2];
  for (int k = 0; k < z.cells(); ++k) levels_m_.insert(levels_m_.end(), {z.nodes_m[k], z.centre_m(k)});
  levels_m_.push_back(z.nodes_m.back());
}

void BoxMeans::fill_eighths(int half_x, int half_y, Sheet& sheet) const {
  const Strips::Range along_x = strips_[0].of_half(half_x), along_y = strips_[1].of_half(half_y);
  std::vector<Column> columns;
  for (int b = along_y.begin; b < along_y.end; ++b) {
    for (int a = along_x.begin; a < along_x.end; ++a)
      columns.push_back(column_at_(strips_[0].middles_m()[a], strips_[1].middles_m()[b]));
  }
  const int halves = static_cast<int>(levels_m_.size()) - 1;
  const Blend** const boxes = &sheet.boxes[std::size_t{1} * half_x * halves];
  for (const Column& column : columns) {
    auto slab = column.begin();
    for (int half = halves - 1; half >= 0; --half) {
      while (slab->bottom_m >= levels_m_[half + 1]) ++slab;
      const Blend* const only = slab->bottom_m <= levels_m_[half] ? &tissues_[slab->tissue] : nullptr;
      boxes[half] = &column == columns.data() || boxes[half] == only ? only : nullptr;
    }
  }
  MixtureParts parts;
  for (int half = 0; half < halves; ++half) {
    if (boxes[half] != nullptr) continue;
    parts.clear();
    for (const Column& column : columns) add_thicknesses(column, levels_m_[half], levels_m_[half + 1], parts);
    const double total_m = static_cast<double>(columns.size()) * (levels_m_[half + 1] - levels_m_[half]);
    Blend& blend = sheet.mixed.emplace_back();
    for (const auto& [tissue, thickness_m] : parts) blend.add(tissues_[tissue], thickness_m / total_m);
    boxes[half] = &blend;
  }
}

const BoxMeans::Sheet& BoxMeans::eighths(int half_y) {
  const auto [found, is_new] = eighths_.try_emplace(half_y);
  if (is_new) {
    found->second.boxes.resize(std::size_t{4} * grid_.axes[0].cells() * grid_.axes[2].cells());
    for (int half_x = 0; half_x < 2 * grid_.axes[0].cells(); ++half_x)
      fill_eighths(half_x, half_y, found->second);
  }
  return found->second;
}

BoxMeans::Sheet BoxMeans::join_eighths(int axis, int j) {
  const auto [nx, ny, nz] = grid_.shape();
  const Halves y(grid_.axes[1], axis == 1, j);
  const std::array rows{eighths(y.numbers[0]).boxes.data(), eighths(y.numbers[1]).boxes.data()};
  std::vector<Halves> along_z;
  along_z.reserve(nz);
  for (int k = 0; k < nz; ++k) along_z.emplace_back(grid_.axes[2], axis == 2, k);
  Sheet sheet;
  sheet.boxes.reserve(std::size_t{1} * nx * nz);
  for (int i = 0; i < nx; ++i) {
    const Halves x(grid_.axes[0], axis == 0, i);
    for (const Halves& z : along_z) {
      std::array<const Blend*, 8> parts{};
      for (int part = 0; part < 8; ++part)
        parts[part] = rows[part / 4][std::size_t{2} * nz * x.numbers[part / 2 % 2] + z.numbers[part % 2]];
      if (std::ranges::count(parts, parts[0]) == 8) {
        sheet.boxes.push_back(parts[0]);
        continue;
      }
      Blend& blend = sheet.mixed.emplace_back();
      for (int part = 0; part < 8; ++part)
        blend.add(*parts[part], y.shares[part / 4] * x.shares[part / 2 % 2] * z.shares[part % 2]);
      sheet.boxes.push_back(&blend);
    }
  }
  return sheet;
}

const std::array<BoxMeans::Sheet, 3>& BoxMeans::sheets(int j) {
  const auto [found, is_new] = sheets_.try_emplace(j);
  for (int axis = 0; axis < 3 && is_new; ++axis) found->second[axis] = join_eighths(axis, j);
  return found->second;
}

void BoxMeans::forget_before(int j) {
  sheets_.erase(sheets_.begin(), sheets_.lower_bound(j));
  eighths_.erase(eighths_.begin(), eighths_.lower_bound(2 * j - 1));
}

}  // namespace endorange
