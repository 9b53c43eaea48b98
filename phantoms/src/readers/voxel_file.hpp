#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "endorange/phantoms/body_settings.hpp"
#include "endorange/phantoms/tissue.hpp"
#include "endorange/support/volume.hpp"

namespace endorange {

inline constexpr std::int64_t max_voxels_a_side = 16'384;
inline constexpr std::int64_t max_slice_voxels = 4096 * std::int64_t{4096};
inline constexpr std::int64_t max_file_voxels = 4'000'000'000;
inline constexpr std::int64_t max_file_layers = 1000;

/// Calls `visit` with a zero of the type.
template <class Visit>
auto visit_voxel_type(VoxelType type, const Visit& visit) {
  // NOLINTBEGIN(bugprone-branch-clone)
  switch (type) {  // clang-format off
    case VoxelType::uint8: return visit(std::uint8_t{});
    case VoxelType::int8: return visit(std::int8_t{});
    case VoxelType::uint16: return visit(std::uint16_t{});
    case VoxelType::int16: return visit(std::int16_t{});
    case VoxelType::uint32: return visit(std::uint32_t{});
    case VoxelType::int32: return visit(std::int32_t{});
    case VoxelType::uint64: return visit(std::uint64_t{});
    case VoxelType::int64: return visit(std::int64_t{});
    case VoxelType::float32: return visit(float{});
    default: return visit(double{});
  }  // clang-format on
  // NOLINTEND(bugprone-branch-clone)
}

[[nodiscard]] inline std::size_t voxel_bytes(VoxelType type) {
  return visit_voxel_type(type, [](auto zero) { return sizeof zero; });
}

/// The stored numbers of one plane across the last axis, in this machine's byte order.
struct StoredSlice {
  int layer = 0;
  int slice = 0;
  VoxelType type = VoxelType::uint8;
  const void* values = nullptr;
};

using SliceSink = std::function<void(const StoredSlice&)>;

/// A structure of a file whose structures may overlap, since they are kept in several layers.
struct Segment {
  int layer = 0;
  std::int64_t value = 1;
  std::string name;
};

/// How a stack's pictures are numbered in their names.
struct PictureNumbers {
  int first = 0;
  int step = 1;
};

/// A file of any format whose header has been read. Its faults are InputErrors at the file's path.
struct VoxelFile {
  std::filesystem::path path;
  std::string format;
  VoxelGrid grid{};            ///< With the axis that runs fastest first.
  VoxelGrid stated_grid{};     ///< The same, before the case corrected it.
  bool reversed_axes = false;  ///< The format counts its axes the other way round.
  bool has_spacing = true;     ///< If not, the steps only give directions.
  bool has_directions = true;  ///< If not, they are assumed.
  double slope = 1;            ///< A voxel's value is slope * stored + intercept.
  double intercept = 0;
  std::int64_t background = 0;
  LabelTexts names{};
  int layers = 1;
  bool is_masks = false;            ///< Each layer is a file, and one structure.
  bool has_datasets = false;        ///< Of which the layout names one.
  std::vector<VoxelFile> masks{};   ///< Those files.
  std::vector<Segment> segments{};  ///< If there are several layers.
  std::optional<PictureNumbers> pictures{};
  std::vector<std::string> notes{};
  /// Passes on at least the wanted slices, of every layer.
  std::function<void(VoxelRange wanted, const SliceSink&)> read{};

  [[nodiscard]] VoxelRange all_slices() const { return {0, grid.shape[2] - 1}; }
};

/// Tells the format from the content, or else from the name, and applies `layout`.
[[nodiscard]] VoxelFile open_voxel_file(const std::filesystem::path& file, const VoxelLayout& layout);

/// Labels that stay on `scan`, whatever `layout` has done to that. They need no header if they have its
/// shape.
[[nodiscard]] VoxelFile open_labels_of_scan(const std::filesystem::path& file, const VoxelFile& scan,
                                            const VoxelLayout& layout);

}  // namespace endorange
