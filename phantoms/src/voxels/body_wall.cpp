// A wall around organ labels. Each cross-section's outline is convex, and is held as how far it reaches in
// each of many directions. In that form a hull is a maximum, and a layer of even thickness is a sum.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"
#include "voxels/label_surroundings.hpp"

namespace endorange {
namespace {

constexpr int outline_directions = 180;  // The corners between them stand out by 0.03 mm in 200.
using Outline = std::array<double, outline_directions>;  ///< In metres; -∞ for an empty cross-section.

/// The grid's axes, as one along the body and two across it.
struct CrossSections {
  explicit CrossSections(const VoxelGrid& grid)
      : along(static_cast<int>(letters_of_axes(grid).find_first_of("SI"))),
        first(along == 0 ? 1 : 0),
        second(3 - along - first),
        spacing(spacing_m(grid)) {
    for (int way = 0; way < outline_directions; ++way) {
      const double angle_rad = 2 * std::numbers::pi * (way + 0.5) / outline_directions;
      steps_m[way] = {std::cos(angle_rad) * spacing[first], std::sin(angle_rad) * spacing[second]};
    }
  }

  int along;
  int first;
  int second;
  Vec3 spacing;
  std::array<std::array<double, 2>, outline_directions> steps_m{};  ///< Of `first` and `second`, each way.
};

/// For each cross-section, the voxels along `first` in each of its lines.
using Spans = std::vector<std::vector<VoxelRange>>;

Spans labelled_spans(const Anatomy& anatomy, const CrossSections& axes, const VoxelIndex& shape,
                     const VoxelIndex& shift) {
  Spans spans(shape[axes.along], std::vector(shape[axes.second], VoxelRange{shape[axes.first], -1}));
  const VoxelIndex& own = anatomy.volume.grid().shape;
  for_each_voxel({1, own[1], own[2]}, [&](const VoxelIndex& start) {
    anatomy.volume.for_each_run(start[1], start[2], [&](int first, int end, PartIndex part) {
      if (anatomy.parts[part].tissue == "air") return;
      for (VoxelIndex voxel{first + shift[0], start[1] + shift[1], start[2] + shift[2]};
           voxel[0] < end + shift[0]; ++voxel[0]) {
        VoxelRange& span = spans[voxel[axes.along]][voxel[axes.second]];
        span = {std::min(span.first, voxel[axes.first]), std::max(span.last, voxel[axes.first])};
      }
    });
  });
  return spans;
}

std::vector<Outline> outlines_around(const Spans& spans, const CrossSections& axes) {
  std::vector<Outline> outlines(spans.size());
  for (std::size_t section = 0; section < spans.size(); ++section) {
    outlines[section].fill(-HUGE_VAL);
    for (int line = 0; line < std::ssize(spans[section]); ++line) {
      const VoxelRange span = spans[section][line];
      for (int way = 0; way < outline_directions && span.size() > 0; ++way) {
        const auto [first_m, second_m] = axes.steps_m[way];
        const double to_face_m = std::max(std::abs(first_m), std::abs(second_m)) / 2;
        outlines[section][way] =
            std::max(outlines[section][way],
                     (first_m > 0 ? span.last : span.first) * first_m + line * second_m + to_face_m);
      }
    }
  }
  return outlines;
}

/// Grown by a ball, or with a negative radius shrunk by one.
std::vector<Outline> offset_outlines(const std::vector<Outline>& outlines, double radius_m, double step_m) {
  std::vector<Outline> result = outlines;
  const auto count = static_cast<int>(outlines.size());
  const auto reach = static_cast<int>(std::abs(radius_m) / step_m + 1e-9);
  for (int section = 0; section < count; ++section) {
    for (int other = std::max(0, section - reach); other <= std::min(count - 1, section + reach); ++other) {
      const double rise_m =
          std::sqrt(std::max(0.0, radius_m * radius_m - std::pow((other - section) * step_m, 2)));
      std::ranges::transform(
          result[section], outlines[other], result[section].begin(), [=](double own_m, double other_m) {
            return radius_m > 0 ? std::max(own_m, other_m + rise_m) : std::min(own_m, other_m - rise_m);
          });
    }
  }
  return result;
}

Spans spans_within(const std::vector<Outline>& outlines, const CrossSections& axes, const VoxelIndex& shape) {
  Spans spans(outlines.size(), std::vector<VoxelRange>(shape[axes.second]));
  for (std::size_t section = 0; section < spans.size(); ++section) {
    for (int line = 0; line < shape[axes.second]; ++line) {
      double low = 0;
      double high = shape[axes.first];
      for (int way = 0; way < outline_directions; ++way) {
        const auto [first_m, second_m] = axes.steps_m[way];
        const double limit = (outlines[section][way] - line * second_m) / first_m;
        low = first_m < 0 ? std::max(low, limit) : low;
        high = first_m > 0 ? std::min(high, limit) : high;
      }
      if (low <= high) spans[section][line] = {static_cast<int>(std::ceil(low)), static_cast<int>(high)};
    }
  }
  return spans;
}

/// Bridges the gaps between ribs and between loops of gut, from the first labelled cross-section to the last.
void bridge_gaps(std::vector<Outline>& outlines, double step_m) {
  constexpr double ball_m = 0.1;
  const auto is_labelled = [](const Outline& outline) { return std::isfinite(outline[0]); };
  const auto first = std::ranges::find_if(outlines, is_labelled);
  if (first == outlines.end()) return;
  const std::vector labelled(first, std::find_if(outlines.rbegin(), outlines.rend(), is_labelled).base());
  std::ranges::copy(offset_outlines(offset_outlines(labelled, ball_m, step_m), -ball_m, step_m), first);
}

}  // namespace

void add_body_wall(Anatomy& anatomy, const BodyWall& wall, double skin_m) {
  constexpr double between_ribs_m =
      10e-3;  // Muscle reaches this far into the hull, as it does between the ribs.
  VoxelGrid grid = anatomy.volume.grid();
  const CrossSections axes(grid);
  const double whole_m = wall.muscle_m + wall.fat_m + skin_m;
  std::vector<bool> is_labelled;
  is_labelled.reserve(anatomy.parts.size());
  for (const LabelFacts& part : anatomy.parts) is_labelled.push_back(part.tissue != "air");
  const std::array<VoxelRange, 3> bounds = anatomy.volume.bounds(is_labelled);
  VoxelIndex shift{};
  for (int axis = 0; axis < 3; ++axis) {
    // Where the scan's ends cut the organs, they cut the wall too.
    const auto added = [&](int free_voxels) {
      if (axis == axes.along && free_voxels == 0) return 0;
      return std::max(0, static_cast<int>(whole_m / axes.spacing[axis]) + 3 - free_voxels);
    };
    shift[axis] = added(bounds[axis].first);
    grid.shape[axis] += shift[axis] + added(grid.shape[axis] - 1 - bounds[axis].last);
  }
  static_cast<void>(checked_shape(anatomy.file.path, centre_of(grid.shape)));
  grid.origin_m = position_m(grid, centre_of({-shift[0], -shift[1], -shift[2]}));

  const double step_m = axes.spacing[axes.along];
  std::vector<Outline> hull = outlines_around(labelled_spans(anatomy, axes, grid.shape, shift), axes);
  bridge_gaps(hull, step_m);
  const auto layer = [&](double out_m) {
    return spans_within(offset_outlines(hull, out_m, step_m), axes, grid.shape);
  };
  const std::array<Spans, 3> within{layer(-between_ribs_m), layer(wall.muscle_m), layer(whole_m)};
  const PartIndex fat = anatomy.add_part("fat");
  const std::array<PartIndex, 3> fillings{fat, anatomy.add_part("muscle"), fat};
  anatomy.repaint(grid, shift, [&](const VoxelIndex& voxel, PartIndex part) {
    for (std::size_t level = 0; level < within.size() && !is_labelled[part]; ++level) {
      if (within[level][voxel[axes.along]][voxel[axes.second]].contains(voxel[axes.first]))
        return fillings[level];
    }
    return part;
  });
}

}  // namespace endorange
