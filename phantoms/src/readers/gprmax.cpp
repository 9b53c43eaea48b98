// gprMax's geometry files: /data[x][y][z] in HDF5, with the voxel's size in the root's attribute dx_dy_dz.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5.h>

#include <algorithm>

#include "endorange/support/hdf5.hpp"
#include "endorange/support/text.hpp"
#include "readers/formats.hpp"
#include "readers/grid_geometry.hpp"

namespace endorange {
namespace {

Hdf5File open_geometry_file(const std::filesystem::path& file) {
  try {
    return {file, Hdf5File::Mode::read};
  } catch (const std::runtime_error&) {
    refuse_file(file, "this is not HDF5, or it is cut short");
  }
}

std::string listed_contents(hid_t file) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    constexpr std::size_t most_listed = 30;
    auto& found = *static_cast<std::vector<std::string>*>(list);
    found.push_back(found.size() < most_listed ? "/" + printable(name) : "...");
    return found.size() > most_listed ? 1 : 0;
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add, &names);
  return names.empty() ? "nothing" : fmt::format("{}", fmt::join(names, ", "));
}

Hdf5Handle open_geometry_data(const std::filesystem::path& path, hid_t file, const std::string& dataset) {
  const hid_t data = H5Dopen2(file, dataset.c_str(), H5P_DEFAULT);
  if (data >= 0) return {data, dataset};
  refuse_file(
      path,
      fmt::format("there is no data set {}; the file holds {}", shown_text(dataset), listed_contents(file)),
      "give a gprMax geometry file, or name the labels' data set as body.dataset");
}

/// Early versions of gprMax spelled the name with commas.
std::optional<Vec3> geometry_spacing_m(hid_t file) {
  for (const char* name : {"dx_dy_dz", "dx, dy, dz"}) {
    if (H5Aexists(file, name) <= 0) continue;
    const Hdf5Handle attribute(H5Aopen(file, name, H5P_DEFAULT), name);
    const Hdf5Handle space(H5Aget_space(attribute.id()), name);
    Vec3 spacing{};
    if (H5Sget_simple_extent_npoints(space.id()) == 3 &&
        H5Aread(attribute.id(), H5T_NATIVE_DOUBLE, spacing.data()) >= 0) {
      return spacing;
    }
  }
  return std::nullopt;
}

/// As many planes as a chunk is deep, so that each is unpacked once, unless that takes too much memory.
hsize_t planes_at_once(hid_t data, std::size_t plane_bytes) {
  constexpr std::size_t most_bytes = 256U << 20U;
  std::array<hsize_t, 3> chunk{1, 1, 1};
  const Hdf5Handle layout(H5Dget_create_plist(data), "the voxels' layout");
  if (H5Pget_layout(layout.id()) == H5D_CHUNKED) H5Pget_chunk(layout.id(), 3, chunk.data());
  return std::clamp<hsize_t>(chunk[0], 1, most_bytes / plane_bytes);
}

void read_geometry(const std::filesystem::path& path, const std::string& dataset, const VoxelIndex& shape,
                   const SliceSink& sink) {
  const Hdf5File file = open_geometry_file(path);
  const Hdf5Handle data = open_geometry_data(path, file.id(), dataset);
  const Hdf5Handle stored_type(H5Dget_type(data.id()), dataset);
  const bool is_short =
      H5Tequal(stored_type.id(), H5T_NATIVE_INT16) > 0 || H5Tget_size(stored_type.id()) == 1;
  const VoxelType type = is_short ? VoxelType::int16 : VoxelType::float64;
  const std::size_t plane_bytes = voxel_bytes(type) * shape[0] * shape[1];
  const auto planes = static_cast<hsize_t>(shape[2]);
  const hsize_t at_once = std::min(planes, planes_at_once(data.id(), plane_bytes));
  std::vector<char> values(at_once * plane_bytes);
  for (hsize_t first = 0; first < planes; first += at_once) {
    const std::array<hsize_t, 3> start{first, 0, 0};
    const std::array<hsize_t, 3> count{std::min(at_once, planes - first), static_cast<hsize_t>(shape[1]),
                                       static_cast<hsize_t>(shape[0])};
    const Hdf5Handle in_file(H5Dget_space(data.id()), dataset);
    const Hdf5Handle in_memory(H5Screate_simple(3, count.data(), nullptr), dataset);
    if (H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr) < 0 ||
        H5Dread(data.id(), is_short ? H5T_NATIVE_INT16 : H5T_NATIVE_DOUBLE, in_memory.id(), in_file.id(),
                H5P_DEFAULT, values.data()) < 0) {
      refuse_file(path, "the voxels cannot be read: they are damaged, not numbers, or packed by a plug-in",
                  "save them again as integers, with gzip or no compression");
    }
    for (hsize_t plane = 0; plane < count[0]; ++plane) {
      sink({0, static_cast<int>(first + plane), type, &values[plane * plane_bytes]});
    }
  }
}

}  // namespace

VoxelFile open_gprmax(const std::filesystem::path& file, const std::string& dataset) {
  const Hdf5File handle = open_geometry_file(file);
  const Hdf5Handle data = open_geometry_data(file, handle.id(), dataset);
  std::array<hsize_t, H5S_MAX_RANK> extent{};
  const int rank =
      H5Sget_simple_extent_dims(Hdf5Handle(H5Dget_space(data.id()), dataset).id(), extent.data(), nullptr);
  std::vector<double> sizes(extent.begin(), extent.begin() + std::max(rank, 0));
  const VoxelIndex shape = checked_shape(file, sizes);
  std::ranges::reverse(sizes);
  const VoxelIndex stored_shape = checked_shape(file, sizes);
  if (H5Dget_storage_size(data.id()) == 0) refuse_file(file, "the voxels were never written");
  const std::optional<Vec3> spacing = geometry_spacing_m(handle.id());
  return {.path = file,
          .format = "gprMax HDF5",
          .grid = with_reversed_axes(upright_grid(shape, spacing.value_or(Vec3{1, 1, 1}), "RAS")),
          .reversed_axes = true,
          .has_spacing = spacing.has_value(),
          .has_directions = false,
          .background = -1,
          .has_datasets = true,
          .read = [file, dataset, stored_shape](VoxelRange /*wanted*/, const SliceSink& sink) {
            read_geometry(file, dataset, stored_shape, sink);
          }};
}

}  // namespace endorange
