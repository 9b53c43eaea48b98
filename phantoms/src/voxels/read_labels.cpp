#include "voxels/read_labels.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include "readers/formats.hpp"

namespace endorange {
namespace {

/// No label is as low as this, and all air in a CT is.
constexpr double highest_air_hu = -500;

struct FoundHounsfieldUnits {};

template <class Stored>
int end_of_run(const Stored* row, int first, int length) {
  constexpr int stride = 16;
  int end = first + 1;
  while (end + stride <= length && std::equal(row + end, row + end + stride, row + end - 1)) {
    end += stride;
  }
  while (end < length && row[end] == row[first]) ++end;
  return end;
}

template <class Stored>
[[noreturn]] void refuse_as_label(const VoxelFile& file, std::span<const Stored> slice, double value,
                                  VoxelIndex voxel) {
  const auto is_air = [&](Stored stored) {
    return file.slope * static_cast<double>(stored) + file.intercept < highest_air_hu;
  };
  if (std::ranges::any_of(slice, is_air)) throw FoundHounsfieldUnits{};
  if (file.reversed_axes) std::swap(voxel[0], voxel[2]);
  refuse_file(
      file.path,
      fmt::format("voxel ({}, {}, {}) is {:g}, a fractional or invalid label: labels are whole numbers",
                  voxel[0], voxel[1], voxel[2], value),
      "resample labels by nearest neighbour, and segment a probability map or an MRI first; a CT must "
      "be in Hounsfield units");
}

template <class Stored>
void add_label_slice(const VoxelFile& file, const Stored* values, int slice, LabelVolume& volume) {
  const VoxelIndex shape = file.grid.shape;
  const std::span all(values, std::size_t{1} * shape[0] * shape[1]);
  // A writer that spreads labels over the range of an integer type is off by up to half a step.
  const double tolerance =
      1e-3 + (std::is_integral_v<Stored> && std::abs(file.slope) < 0.1 ? std::abs(file.slope) : 0);
  for (int j = 0; j < shape[1]; ++j) {
    const Stored* row = values + std::size_t{1} * j * shape[0];
    for (int i = 0; i < shape[0];) {
      const double value = file.slope * static_cast<double>(row[i]) + file.intercept;
      const double label = std::nearbyint(value);
      if (!(std::abs(value - label) <= tolerance && label >= highest_air_hu && label < 0x1p53)) {
        refuse_as_label(file, all, value, {i, j, slice});
      }
      i = end_of_run(row, i, shape[0]);
      volume.add_run(slice, i, volume.part_of(static_cast<std::int64_t>(label)));
    }
  }
}

/// A structure keeps its value as its label, unless one in an earlier layer has that.
std::vector<std::vector<PartIndex>> number_structures(VoxelFile& file, const std::vector<LabelVolume>& layers,
                                                      LabelVolume& merged) {
  std::map<std::pair<std::size_t, std::int64_t>, std::int64_t> labels;
  std::set<std::int64_t> taken{0};
  const auto label_of = [&](std::size_t layer, std::int64_t value) {
    const auto [entry, is_new] = labels.try_emplace({layer, value}, value);
    if (is_new && !taken.insert(value).second) entry->second = *taken.insert(*taken.rbegin() + 1).first;
    return entry->second;
  };
  std::ranges::stable_sort(file.segments, {}, &Segment::layer);
  for (const Segment& segment : file.segments) {
    const std::int64_t label = label_of(segment.layer, segment.value);
    file.names[label] = segment.name;
    // A mask marks its structure with 1, with 255, or with any other one value.
    if (file.is_masks && layers[segment.layer].labels().size() == 2)
      labels[{segment.layer, layers[segment.layer].labels().back()}] = label;
  }
  std::vector<std::vector<PartIndex>> parts(layers.size(), {background_part});
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    for (const std::int64_t value : std::span(layers[layer].labels()).subspan(1)) {
      parts[layer].push_back(merged.part_of(label_of(layer, value)));
    }
  }
  return parts;
}

/// Where structures overlap the smaller wins, so that an organ shows inside an outline of the whole body.
LabelVolume merge_layers(VoxelFile& file, const std::vector<LabelVolume>& layers) {
  LabelVolume merged(file.path, file.grid, 0);
  const std::vector<std::vector<PartIndex>> parts = number_structures(file, layers, merged);
  std::vector<std::uint64_t> sizes(merged.labels().size());
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    for (std::size_t part = 1; part < parts[layer].size(); ++part)
      sizes[parts[layer][part]] = layers[layer].counts()[part];
  }
  std::uint64_t overlaps = 0;
  std::vector<PartIndex> row(file.grid.shape[0]);
  for_each_voxel({1, file.grid.shape[1], file.grid.shape[2]}, [&](const VoxelIndex& start) {
    std::ranges::fill(row, background_part);
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
      layers[layer].for_each_run(start[1], start[2], [&](int first, int end, PartIndex own) {
        const PartIndex part = parts[layer][own];
        for (int i = first; part != background_part && i < end; ++i) {
          overlaps += row[i] != background_part ? 1 : 0;
          if (row[i] == background_part || sizes[part] <= sizes[row[i]]) row[i] = part;
        }
      });
    }
    merged.add_row(start[2], row);
  });
  if (overlaps > 0) {
    file.notes.push_back(
        fmt::format("structures overlap in {} voxels, which go to the smaller one", overlaps));
  }
  return merged;
}

}  // namespace

std::optional<LabelVolume> read_labels(VoxelFile& file, VoxelRange wanted) {
  constexpr int most_slices = 2'000'000;
  if (file.layers * file.grid.shape[2] > most_slices) {
    refuse_file(file.path,
                fmt::format("all layers together have more than {} slices, the limit", most_slices),
                "export the segments as one label map");
  }
  const bool is_one_volume = file.layers == 1 && !file.is_masks;
  std::vector<LabelVolume> layers(file.layers, LabelVolume(file.path, file.grid, file.background));
  try {
    file.read(wanted, [&](const StoredSlice& slice) {
      visit_voxel_type(slice.type, [&]<class Stored>(Stored /*zero*/) {
        add_label_slice(file.is_masks ? file.masks[slice.layer] : file,
                        static_cast<const Stored*>(slice.values), slice.slice, layers[slice.layer]);
      });
    });
  } catch (const FoundHounsfieldUnits&) {
    if (is_one_volume) return std::nullopt;
    refuse_file(file.path, "there is a CT among the masks",
                "give the CT as body.file, and the masks alone as body.organ_labels");
  }
  return is_one_volume ? std::move(layers.front()) : merge_layers(file, layers);
}

}  // namespace endorange
