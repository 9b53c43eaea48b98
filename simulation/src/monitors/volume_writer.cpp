#include "monitors/volume_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "endorange/support/constants.hpp"

namespace endorange {

std::string frequency_frame(double frequency_hz) {
  return frequency_hz == 0 ? "pulse" : fmt::format("{:.15g}GHz", frequency_hz / gigahertz);
}

std::string time_frame(double time_s) { return fmt::format("{:.15g}ns", time_s / nanosecond); }

int planes_per_slab(const Grid& grid) {
  constexpr std::int64_t cells_per_slab = 1 << 16;
  const std::int64_t planes = grid.axes[2].cells();
  const std::int64_t slabs = std::min(planes, (grid.cell_count() + cells_per_slab - 1) / cells_per_slab);
  return static_cast<int>((planes + slabs - 1) / slabs);
}

VolumeWriter::VolumeWriter(Hdf5File& file, const StoredVolume& volume) : file_(file), group_(volume.group()) {
  const int slab_size = planes_per_slab(volume.grid);
  std::vector<std::size_t> shape;
  for (int axis = 2; axis >= 0; --axis) {
    const std::vector<double>& nodes_m = volume.grid.axes[axis].nodes_m;
    file.write<double>(fmt::format("{}/{}_m", group_, "xyz"[axis]), {{nodes_m.size()}, nodes_m}, "m");
    shape.push_back(nodes_m.size() - 1);
  }
  file.create<std::uint16_t>(group_ + "/tissue", shape, slab_size, "");
  file.write_texts(group_ + "/tissue", "names", volume.materials);
  const auto create = [&](const std::string& folder, const std::vector<StoredQuantity>& quantities) {
    std::vector<std::string> names;
    for (const StoredQuantity& quantity : quantities) {
      std::vector<std::size_t> own_shape = shape;
      if (quantity.components > 1) own_shape.push_back(quantity.components);
      file.create<float>(folder + "/" + quantity.name, own_shape, slab_size, quantity.unit);
      names.push_back(quantity.name);
    }
    return names;
  };
  file.write_texts(group_, "constants", create(group_, volume.constants));
  std::vector<std::string> quantities;
  for (const std::string& frame : volume.frames) quantities = create(group_ + "/" + frame, volume.quantities);
  file.write_texts(group_, "frames", volume.frames);
  file.write_texts(group_, "quantities", quantities);
  if (volume.times_s.empty()) {
    file.write<double>(group_ + "/frequency_hz", {{volume.frames.size()}, volume.frequencies_hz}, "Hz");
  } else {
    file.write<double>(group_ + "/time_s", {{volume.frames.size()}, volume.times_s}, "s");
  }
}

void VolumeWriter::write_labels(int first_plane, std::span<const std::uint16_t> labels) const {
  file_.write_slab(group_ + "/tissue", first_plane, labels);
}

void VolumeWriter::write(const std::string& dataset, int first_plane, std::span<const float> values) const {
  file_.write_slab(group_ + "/" + dataset, first_plane, values);
}

}  // namespace endorange
