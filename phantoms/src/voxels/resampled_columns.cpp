#include <algorithm>
#include <cmath>
#include <memory>

#include "endorange/support/constants.hpp"
#include "endorange/support/parallel.hpp"
#include "endorange/support/vectors.hpp"
#include "voxels/block_columns.hpp"

namespace endorange {
namespace {

/// Interfaces lie at whole multiples of this part of the pitch, which keeps the solver's mixtures few.
constexpr int levels_per_pitch = 4;

/// The block as the frame of a line sees it.
class FrameSampler {
 public:
  FrameSampler(const TissueBlock& block, const VoxelGrid& grid, const SiteLine& line, double pitch_m)
      : block_(block), shape_(grid.shape), level_m_(pitch_m / levels_per_pitch) {
    const VoxelLocator locator(grid);
    origin_ = as_vector(locator.in_voxels(line.through_m));
    for (int axis = 0; axis < 3; ++axis) paces_[axis] = as_vector(locator.offset_in_voxels(line.axes[axis]));
    out_axis_ = main_axis(as_vec3(paces_[2].cwiseProduct(as_vector(spacing_m(grid)))));
  }

  [[nodiscard]] double level_m() const { return level_m_; }

  /// Moves the origin along the line to the skin, and returns how far.
  double move_to_skin() {
    const Column axis = column(0, 0, ends_m(0, 0).first);
    if (axis.size() == 1) refuse_missed_body();
    double inside_m = axis.front().bottom_m - level_m_ / 2;
    double outside_m = inside_m + level_m_;
    for (int halving = 0; halving < 20; ++halving) {
      const double middle_m = (inside_m + outside_m) / 2;
      (block_.interpolated(as_vec3(origin_ + middle_m * paces_[2])) == outside_air ? outside_m : inside_m) =
          middle_m;
    }
    origin_ += inside_m * paces_[2];
    return inside_m;
  }

  /// Looks at every other level, and at the one between only where they differ.
  [[nodiscard]] Column column(double x_m, double y_m, double floor_m) const {
    const Eigen::Vector3d start = foot(x_m, y_m);
    const auto tissue_below = [&](int level) {
      return block_.interpolated(as_vec3(start + (level - 0.5) * level_m_ * paces_[2]));
    };
    const auto [lowest_m, highest_m] = ends_m(x_m, y_m);
    const auto top = 2 * static_cast<int>(std::ceil(highest_m / level_m_ / 2));
    const auto bottom = static_cast<int>(std::floor(std::max(lowest_m, floor_m) / level_m_)) - 1;
    Column column{{outside_air, bottomless_m}};
    const auto change_at = [&](int level, TissueIndex tissue) {
      if (tissue == column.back().tissue) return;
      column.back().bottom_m = level * level_m_;
      column.push_back({tissue, bottomless_m});
    };
    for (int level = top; level >= bottom; level -= 2) {
      const TissueIndex tissue = tissue_below(level);
      if (tissue == column.back().tissue) continue;
      change_at(level + 1, tissue_below(level + 1));
      change_at(level, tissue);
    }
    return column;
  }

 private:
  [[nodiscard]] Eigen::Vector3d foot(double x_m, double y_m) const {
    return origin_ + x_m * paces_[0] + y_m * paces_[1];
  }

  /// The heights at which a line is a voxel beyond the volume's ends.
  [[nodiscard]] std::pair<double, double> ends_m(double x_m, double y_m) const {
    const double start = foot(x_m, y_m)[out_axis_];
    return std::minmax(
        {(-1 - start) / paces_[2][out_axis_], (shape_[out_axis_] - start) / paces_[2][out_axis_]});
  }

  const TissueBlock& block_;
  VoxelIndex shape_;
  double level_m_;
  Eigen::Vector3d origin_;
  std::array<Eigen::Vector3d, 3> paces_;  ///< Voxels per metre, along each of the frame's axes.
  int out_axis_ = 0;
};

struct HeightRange {
  double top_m = 0;
  double bottom_m = 0;
};

/// `column` with all its tissue within `near_air` turned into `skin`.
Column with_skin(const Column& column, std::vector<HeightRange> near_air, TissueIndex skin) {
  std::ranges::sort(near_air, std::greater<>(), &HeightRange::top_m);
  Column result;
  double done_m = HUGE_VAL;
  auto range = near_air.begin();
  for (const Slab& slab : column) {
    while (done_m > slab.bottom_m) {
      while (range != near_air.end() && range->bottom_m >= done_m) ++range;
      const bool is_near = range != near_air.end() && range->top_m >= done_m;
      const double change_m = range == near_air.end() ? bottomless_m
                              : is_near               ? range->bottom_m
                                                      : range->top_m;
      done_m = std::max(slab.bottom_m, change_m);
      result.push_back({is_near && slab.tissue != outside_air ? skin : slab.tissue, done_m});
    }
  }
  return result;
}

/// Columns at whole multiples of the pitch, with a border for the skin's reach.
class ColumnLattice {
 public:
  ColumnLattice(const FrameSampler& sampler, const std::array<VoxelAxis, 2>& axes, double floor_m,
                std::optional<SkinLayer> skin)
      : pitch_m_(axes[0].spacing_m),
        level_m_(sampler.level_m()),
        skin_(skin),
        reach_(skin ? static_cast<int>(skin->thickness_m / pitch_m_ + 1e-6) : 0),
        first_{axes[0].voxels.first - reach_, axes[1].voxels.first - reach_},
        width_(axes[0].voxels.size() + 2 * reach_) {
    const std::size_t rows = axes[1].voxels.size() + 2 * reach_;
    check_column_count(rows * width_);
    columns_.resize(rows * width_);
    parallel_for(rows, [&](std::size_t row) {
      for (int i = 0; i < width_; ++i) {
        columns_[row * width_ + i] =
            sampler.column((first_[0] + i) * pitch_m_, (first_[1] + static_cast<int>(row)) * pitch_m_,
                           floor_m - (reach_ + 1) * pitch_m_);
      }
    });
  }

  /// The air of each column within reach, widened by a ball of the skin's thickness.
  [[nodiscard]] Column column(int i, int j) const {
    if (!skin_) return bare(i, j);
    std::vector<HeightRange> near_air;
    const auto on_level = [this](double z_m) { return std::round(z_m / level_m_) * level_m_; };
    for (int dj = -reach_; dj <= reach_; ++dj) {
      for (int di = -reach_; di <= reach_; ++di) {
        const double squared_m2 = std::pow(skin_->thickness_m, 2) - (di * di + dj * dj) * pitch_m_ * pitch_m_;
        if (squared_m2 < -1e-12) continue;
        const double rise_m = std::sqrt(std::max(squared_m2, 0.0));
        // Straight down, the thickness stays as it was stated.
        const auto placed = [&](double z_m) {
          return di == 0 && dj == 0 ? std::round(z_m * 1e9) / 1e9 : on_level(z_m);
        };
        double top_m = HUGE_VAL;
        for (const Slab& slab : bare(i + di, j + dj)) {
          if (slab.tissue == outside_air)
            near_air.push_back({placed(top_m + rise_m), placed(slab.bottom_m - rise_m)});
          top_m = slab.bottom_m;
        }
      }
    }
    return without_slivers(with_skin(bare(i, j), std::move(near_air), skin_->tissue));
  }

 private:
  [[nodiscard]] const Column& bare(int i, int j) const {
    return columns_[std::size_t{1} * (j - first_[1]) * width_ + (i - first_[0])];
  }

  /// Heights that are equal but for rounding leave slabs of no thickness between them.
  static Column without_slivers(Column column) {
    const auto ends_alike = [](const Slab& upper, const Slab& lower) {
      return upper.bottom_m - lower.bottom_m < 1e-8;
    };
    column.erase(std::unique(column.begin(), column.end(), ends_alike), column.end());
    return column;
  }

  double pitch_m_;
  double level_m_;
  std::optional<SkinLayer> skin_;
  int reach_;
  std::array<int, 2> first_;
  int width_;
  std::vector<Column> columns_;
};

}  // namespace

double resampling_pitch_m(const VoxelGrid& grid, double skin_m) {
  const double finest_m = std::ranges::min(spacing_m(grid));
  const double pitch_m = finest_m < 0.49 * millimetre  ? 0.25 * millimetre
                         : finest_m < 0.9 * millimetre ? 0.5 * millimetre
                                                       : millimetre;
  return skin_m > 0 && skin_m < pitch_m ? 0.5 * millimetre : pitch_m;
}

BlockColumns resampled_columns(const TissueBlock& block, const VoxelGrid& grid, const SiteLine& line,
                               const Box& region, std::optional<SkinLayer> skin) {
  constexpr int farthest_column = 1'000'000;
  const double pitch_m = resampling_pitch_m(grid, skin ? skin->thickness_m : 0);
  FrameSampler sampler(block, grid, line, pitch_m);
  BlockColumns columns{.source = {.name = {}, .floor_m = region.low_m[2]}, .skin_m = sampler.move_to_skin()};
  for (int axis = 0; axis < 2; ++axis) {
    columns.source.axes[axis] = VoxelAxis{pitch_m, -pitch_m / 2, {-farthest_column, farthest_column}}.cropped(
        region.low_m[axis], region.high_m[axis]);
  }
  const auto lattice =
      std::make_shared<const ColumnLattice>(sampler, columns.source.axes, region.low_m[2], skin);
  columns.source.column = [lattice](int i, int j) { return lattice->column(i, j); };
  return columns;
}

}  // namespace endorange
