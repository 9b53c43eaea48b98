#include "voxels/label_volume.hpp"

#include <fmt/format.h>

#include "readers/formats.hpp"

namespace endorange {
namespace {

constexpr std::size_t max_volume_labels = 60'000;
constexpr std::size_t max_volume_runs = 150'000'000;  // 600 MB.

}  // namespace

LabelVolume::LabelVolume(std::filesystem::path file, const VoxelGrid& grid, std::int64_t background)
    : file_(std::move(file)),
      grid_(grid),
      labels_{background},
      counts_{0},
      parts_{{background, background_part}},
      slices_(grid.shape[2]),
      empty_row_{static_cast<std::uint16_t>(grid.shape[0]), background_part} {}

PartIndex LabelVolume::part_of(std::int64_t label) {
  const auto [entry, is_new] = parts_.try_emplace(label, static_cast<PartIndex>(labels_.size()));
  if (!is_new) return entry->second;
  if (labels_.size() == max_volume_labels) {
    refuse_file(file_, fmt::format("there are more than {} different values, the limit", max_volume_labels),
                "give a segmentation or a CT; if the file is raw, check its type and byte order");
  }
  labels_.push_back(label);
  counts_.push_back(0);
  return entry->second;
}

void LabelVolume::add_run(int slice, int end, PartIndex part) {
  if (++run_count_ > max_volume_runs) {
    refuse_file(
        file_, fmt::format("the labels change more than {} times along the rows, the limit", max_volume_runs),
        "give a segmentation, or crop it");
  }
  Slice& plane = slices_[slice];
  const int first = plane.runs.empty() || plane.runs.back().end == grid_.shape[0] ? 0 : plane.runs.back().end;
  counts_[part] += end - first;
  plane.runs.push_back({static_cast<std::uint16_t>(end), part});
  if (end < grid_.shape[0]) return;
  plane.row_ends.push_back(static_cast<std::uint32_t>(plane.runs.size()));
  if (std::ssize(plane.row_ends) < grid_.shape[1]) return;
  plane.runs.shrink_to_fit();
  if (plane.runs.size() == plane.row_ends.size() &&
      std::ranges::all_of(plane.runs, [](const Run& run) { return run.part == background_part; })) {
    run_count_ -= plane.runs.size();
    plane = {};
  }
}

void LabelVolume::add_row(int slice, std::span<const PartIndex> parts) {
  for (int end = 1; end <= std::ssize(parts); ++end) {
    if (end == std::ssize(parts) || parts[end] != parts[end - 1]) add_run(slice, end, parts[end - 1]);
  }
}

std::span<const LabelVolume::Run> LabelVolume::runs_of(int row, int slice) const {
  const Slice& plane = slices_[slice];
  if (plane.runs.empty()) return {&empty_row_, 1};
  const std::uint32_t first = row == 0 ? 0 : plane.row_ends[row - 1];
  return std::span(plane.runs).subspan(first, plane.row_ends[row] - first);
}

PartIndex LabelVolume::at(const VoxelIndex& voxel) const {
  const std::span<const Run> runs = runs_of(voxel[1], voxel[2]);
  return std::ranges::upper_bound(runs, voxel[0], {}, [](const Run& run) -> int { return run.end; })->part;
}

std::array<VoxelRange, 3> LabelVolume::bounds(const std::vector<bool>& chosen) const {
  std::array<VoxelRange, 3> block{{{grid_.shape[0], -1}, {grid_.shape[1], -1}, {grid_.shape[2], -1}}};
  const auto widen = [&block](int axis, int first, int last) {
    block[axis] = {std::min(block[axis].first, first), std::max(block[axis].last, last)};
  };
  for (int slice = 0; slice < grid_.shape[2]; ++slice) {
    for (int row = 0; row < grid_.shape[1]; ++row) {
      for_each_run(row, slice, [&](int first, int end, PartIndex part) {
        if (!chosen[part]) return;
        widen(0, first, end - 1);
        widen(1, row, row);
        widen(2, slice, slice);
      });
    }
  }
  return block;
}

}  // namespace endorange
