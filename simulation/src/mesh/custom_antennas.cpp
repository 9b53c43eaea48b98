#include "mesh/custom_antennas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "endorange/phantoms/implant.hpp"
#include "endorange/phantoms/placed_parts.hpp"

namespace endorange {
namespace {

struct AntennaNeeds {
  AxisNeeds needs;
  double cell_m = 0;
};

/// From 0 outwards, so that planes that are symmetric about it stay so.
void add_spaced_planes(std::vector<double> wanted_m, double least_m, std::set<double>& planes_m) {
  std::ranges::stable_sort(wanted_m, {}, [](double plane_m) { return std::abs(plane_m); });
  for (double plane_m : wanted_m) {
    if (std::abs(plane_m) < least_m / 2) plane_m = 0;
    const auto next = planes_m.upper_bound(plane_m - least_m);
    if (next == planes_m.end() || *next >= plane_m + least_m) planes_m.insert(plane_m);
  }
}

/// Joins those of one size that overlap.
void add_zones(std::vector<FineStretch> stretches, std::vector<Zone>& zones) {
  std::ranges::sort(stretches, {},
                    [](const FineStretch& each) { return std::pair(each.cell_m, each.low_m); });
  const std::size_t before = zones.size();
  for (const auto& [low_m, high_m, cell_m] : stretches) {
    if (zones.size() > before && zones.back().cell_m == cell_m && low_m <= zones.back().high_m) {
      zones.back().high_m = std::max(zones.back().high_m, high_m);
    } else {
      zones.push_back({low_m, high_m, cell_m});
    }
  }
}

}  // namespace

void refine_for_custom_antennas(const FieldSettings& settings, const Extent& extent, const Resolution& cells,
                                GridPlan& plan) {
  // A face of metal can only lie on a plane. One of a dielectric counts wherever it is.
  constexpr double thinnest_for_metal = 0.29, thinnest_for_dielectric = 0.49;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<AntennaNeeds> all;
    const auto ask = [&](const PlacedParts& parts, double cell_m) {
      all.push_back({parts.needs(axis, cell_m), cell_m});
    };
    if (settings.antenna.kind == AntennaKind::custom) {
      for (const double depth_m : axis == 2 ? settings.depths_m : std::vector{0.0})
        ask(PlacedParts(settings.antenna, {0, 0, -depth_m}), cells.feed_m[axis]);
    }
    if (extent.receiving) ask(*extent.receiving, cells.receiving_m[axis]);

    std::set<double> planes_m(plan[axis].planes_m.begin(), plan[axis].planes_m.end());
    std::vector<FineStretch> stretches;
    for (const auto& [needs, cell_m] : all) {
      add_spaced_planes(needs.metal_planes_m, thinnest_for_metal * cell_m, planes_m);
      stretches.insert(stretches.end(), needs.stretches.begin(), needs.stretches.end());
    }
    for (const auto& [needs, cell_m] : all)
      add_spaced_planes(needs.rim_planes_m, thinnest_for_metal * cell_m, planes_m);
    for (const auto& [needs, cell_m] : all)
      add_spaced_planes(needs.dielectric_planes_m, thinnest_for_dielectric * cell_m, planes_m);
    plan[axis].planes_m.assign(planes_m.begin(), planes_m.end());
    add_zones(std::move(stretches), plan[axis].zones);
  }
}

void check_receiving_antenna(const Extent& extent, const Body& body, std::vector<Fault>& faults) {
  if (!extent.receiving) return;
  double deepest_m = 0;
  for (const auto& [x_m, y_m, z_m] : extent.receiving->outline_m(false))
    deepest_m = std::max(deepest_m, skin_height_m(body.column(x_m, y_m)).value_or(z_m) - z_m);
  if (deepest_m < 1e-9) return;
  faults.push_back(
      {"receiving_antenna.height_mm",
       fmt::format("the antenna's metal reaches {:.3g} mm under the skin", deepest_m / millimetre),
       "raise it by that much or more, or make it shorter"});
}

void add_custom_antenna(Digest& digest, const Antenna& antenna) {
  const auto add_point = [&digest](const Vec3& point_m) {
    for (const double each_m : point_m) digest.add(std::llround(each_m * 1e9));
  };
  for (const Vec3& direction : antenna_axes(antenna)) add_point(direction);
  const CustomAntenna& custom = antenna.custom;
  digest.add(custom.port_axis).add(custom.gap_m).add(custom.port_width_m).add(custom.resistance_ohm);
  for (const AntennaPart& part : custom.parts) {
    digest.add(static_cast<int>(part.shape)).add(part.points_m.size());
    add_point(part.centre_m);
    add_point(part.size_m);
    std::ranges::for_each(part.points_m, add_point);
    digest.add(part.radius_m).add(part.is_metal).add(part.permittivity).add(part.conductivity_s_per_m);
    digest.add(part.mirrored);
  }
}

}  // namespace endorange
