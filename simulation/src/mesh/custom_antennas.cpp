#include "mesh/custom_antennas.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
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
void add_zones(std::vector<FineStretch> stretches, bool has_metal, std::vector<Zone>& zones) {
  std::ranges::sort(stretches, {},
                    [](const FineStretch& each) { return std::pair(each.cell_m, each.low_m); });
  const std::size_t before = zones.size();
  for (const auto& [low_m, high_m, cell_m] : stretches) {
    if (zones.size() > before && zones.back().cell_m == cell_m && low_m <= zones.back().high_m) {
      zones.back().high_m = std::max(zones.back().high_m, high_m);
    } else {
      zones.push_back({low_m, high_m, cell_m, has_metal});
    }
  }
}

}  // namespace

void refine_for_custom_antennas(const Scene& scene, const Resolution& cells, GridPlan& plan) {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<AntennaNeeds> all;
    const auto ask = [&](const PlacedParts& parts, double cell_m) {
      all.push_back({parts.needs(axis, cell_m), cell_m});
    };
    if (scene.implant.kind == AntennaKind::custom) {
      for (const ImplantPlace& place : std::span(scene.places).first(axis == 2 ? scene.places.size() : 1))
        ask(PlacedParts(scene.implant, place.feed_m), cells.feed_m[axis]);
    }
    const std::size_t in_other_runs = all.size() > 1 ? all.size() : 0;  // Left to grid_of_run.
    for (const auto& [antenna, feed_m] : scene.antennas)
      ask(PlacedParts(antenna, feed_m), cells.receiving_m[axis]);

    std::set<double> planes_m(plan[axis].planes_m.begin(), plan[axis].planes_m.end());
    std::array<std::vector<FineStretch>, 2> stretches;
    for (std::size_t number = 0; number < all.size(); ++number) {
      const auto& [needs, cell_m] = all[number];
      add_spaced_planes(needs.metal_planes_m, mesh::thinnest_for_metal * cell_m, planes_m);
      std::ranges::copy(needs.stretches, std::back_inserter(stretches[number < in_other_runs ? 0 : 1]));
    }
    for (const auto& [needs, cell_m] : all)
      add_spaced_planes(needs.rim_planes_m, mesh::thinnest_for_metal * cell_m, planes_m);
    for (const auto& [needs, cell_m] : all)
      add_spaced_planes(needs.dielectric_planes_m, mesh::thinnest_for_dielectric * cell_m, planes_m);
    plan[axis].planes_m.assign(planes_m.begin(), planes_m.end());
    add_zones(std::move(stretches[0]), false, plan[axis].zones);
    add_zones(std::move(stretches[1]), true, plan[axis].zones);
  }
}

}  // namespace endorange
