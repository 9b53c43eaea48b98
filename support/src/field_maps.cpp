#include "endorange/support/field_maps.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "endorange/support/hdf5_archive.hpp"

namespace endorange {

Vec3 Lattice::point_m(const VoxelIndex& index) const {
  return {origin_m[0] + index[0] * spacing_m, origin_m[1] + index[1] * spacing_m,
          origin_m[2] + index[2] * spacing_m};
}

VoxelIndex Lattice::nearest(const Vec3& at_m) const {
  VoxelIndex index{};
  for (int axis = 0; axis < 3; ++axis) {
    const double place = (at_m[axis] - origin_m[axis]) / spacing_m;
    index[axis] = std::abs(place) < 1e9 ? static_cast<int>(std::lround(place)) : -1;
  }
  return index;
}

MapZone MapLayout::zone_at(const Vec3& at_m) const {
  const VoxelIndex index = lattice.nearest(at_m);
  return has_voxel(lattice.shape, index) ? zones[voxel_offset(lattice.shape, index)] : MapZone::none;
}

std::vector<Vec3> MapLayout::points_m(MapZone least, int stride) const {
  std::vector<Vec3> points;
  for_each_voxel(lattice.shape, [&](const VoxelIndex& index) {
    if (zones[voxel_offset(lattice.shape, index)] >= least &&
        std::ranges::all_of(index, [=](int i) { return i % stride == 0; }))
      points.push_back(lattice.point_m(index));
  });
  return points;
}

std::size_t MapLayout::stored_points() const {
  return zones.size() - std::ranges::count(zones, MapZone::none);
}

void persist_points(const Hdf5Archive& group, const std::string& name, std::vector<Vec3>& points,
                    const std::string& unit) {
  const std::size_t count = group.length(name, 0, points.size());
  group.dataset<double>(name, {count, 3}, unit, [&](auto& values) { values(points, count); });
}

void persist_phasors(const Hdf5Archive& group, const std::string& name, std::vector<Complex>& phasors,
                     const std::string& unit) {
  const std::size_t count = group.length(name, 0, phasors.size());
  group.dataset<double>(name, {count, 2}, unit, [&](auto& values) {
    phasors.resize(count);
    for (Complex& phasor : phasors) {
      std::array parts{phasor.real(), phasor.imag()};
      values(parts);
      phasor = {parts[0], parts[1]};
    }
  });
}

void persist_map_layout(const Hdf5Archive& group, MapLayout& layout) {
  group.list("frequency_hz", layout.frequencies_hz, "Hz");
  group.attribute("center_hz", layout.pulse.center_hz);
  group.attribute("bandwidth_hz", layout.pulse.bandwidth_hz);
  group.attribute("peak_source", layout.peak_source);
  group.attribute("pulse_energy_j", layout.pulse_energy_j);
  group.attribute("origin_m", layout.lattice.origin_m);
  group.attribute("spacing_m", layout.lattice.spacing_m);
  group.attribute("shape", layout.lattice.shape);
  group.attribute("shortest_wave_m", layout.shortest_wave_m);
  const std::size_t count = group.length("receiver", 0, layout.channels.size());
  const auto of_each = [&](auto MapChannel::*member) {
    return [&layout, count, member](auto& values) {
      layout.channels.resize(count);
      for (MapChannel& channel : layout.channels) values(channel.*member);
    };
  };
  group.dataset<std::uint16_t>("receiver", {count}, "", of_each(&MapChannel::receiver));
  group.dataset<double>("receiver_position_m", {count, 3}, "m", of_each(&MapChannel::position_m));
  group.dataset<double>("receiver_direction", {count, 3}, "", of_each(&MapChannel::direction));
  const VoxelIndex& shape = layout.lattice.shape;
  group.dataset<std::uint16_t>("zone", {shape.rbegin(), shape.rend()}, "", [&](auto& values) {
    layout.zones.resize(voxel_count(shape));
    for (MapZone& zone : layout.zones) {
      auto number = static_cast<std::uint16_t>(zone);
      values(number);
      zone = static_cast<MapZone>(number);
    }
  });
  if (layout.frequencies_hz.size() < 2 || count == 0 ||
      !std::ranges::is_sorted(layout.channels, {}, &MapChannel::receiver) || !(layout.lattice.spacing_m > 0))
    throw std::runtime_error("it describes no maps");
}

}  // namespace endorange
