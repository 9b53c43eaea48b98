#include "endorange/simulation/extent.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"
#include "endorange/phantoms/placed_parts.hpp"
#include "mesh/resolution.hpp"

namespace endorange {
namespace {

constexpr double flat_margin_m = 20 * millimetre;
/// Fat guides waves sideways, and a real body sends some back. Flat layers never do.
/// The higher a receiver is, the more of the skin it sees.
constexpr double shaped_body_margin_m = 55 * millimetre;
constexpr double farthest_echo_m = 60 * millimetre;
/// An echo from deeper than this loss, there and back, changes the signal by under 1 %.
constexpr double negligible_echo_db = 36;
constexpr double least_clearance_m = 6 * millimetre;
constexpr double ten_gram_cube_m = 22 * millimetre;

double longest_wave_m(const FieldSettings& settings) {
  return speed_of_light_m_per_s / settings.pulse.band().low_hz;
}

/// The PML absorbs near fields poorly, and those of long waves reach far. Hence the parts of a wavelength
/// here and above the receivers.
double side_margin_m(const FieldSettings& settings) {
  const double highest_m = std::ranges::max(settings.receivers.heights_m);
  const double margin_m = is_flat(settings.body)
                              ? flat_margin_m
                              : std::min(shaped_body_margin_m + 0.4 * highest_m, 100 * millimetre);
  return settings.solver.box_scale *
         settings.solver.margin_m.value_or(std::max(margin_m, longest_wave_m(settings) / 5));
}

/// Sideways only: the antenna and the receivers, and a margin around them.
Box footprint(const FieldSettings& settings, double margin_m) {
  const Vec3 half_m = antenna_half_size_m(settings.antenna);
  const Vec3 receiver_half_m =
      settings.receiving_antenna ? antenna_half_size_m(settings.receiving_antenna->antenna) : Vec3{};
  Box box;
  for (int axis = 0; axis < 2; ++axis) {
    box.high_m[axis] = half_m[axis] + margin_m;
    box.low_m[axis] = -box.high_m[axis];
    for (const auto& offset_m : settings.receivers.offsets_m) {
      box.low_m[axis] = std::min(box.low_m[axis], offset_m[axis] - receiver_half_m[axis] - margin_m);
      box.high_m[axis] = std::max(box.high_m[axis], offset_m[axis] + receiver_half_m[axis] + margin_m);
    }
  }
  return box;
}

double antenna_bottom_m(const FieldSettings& settings) {
  return -std::ranges::max(settings.depths_m) - antenna_half_size_m(settings.antenna)[2];
}

double echo_limit_m(const FieldSettings& settings, const Body& body, double lowest_m) {
  constexpr double step_m = 1 * millimetre;
  const double frequency_hz = settings.pulse.band().low_hz;
  const double db_per_step =
      2 * step_m * (2 * pi * frequency_hz / speed_of_light_m_per_s) * 20 / std::numbers::ln10;
  const Column axis = body.column(0, 0);
  double z_m = antenna_bottom_m(settings);
  for (double loss_db = 0; loss_db < negligible_echo_db * settings.solver.box_scale && z_m > lowest_m;
       z_m -= step_m) {
    loss_db -= db_per_step *
               refractive_index(body.tissues()[tissue_at(axis, z_m - step_m / 2)], frequency_hz).imag();
  }
  return std::max(z_m, lowest_m);
}

double highest_tissue_m(const Body& body, const Box& box) {
  constexpr int samples = 100;
  double highest_m = 0;
  for (int j = 0; j <= samples; ++j) {
    for (int i = 0; i <= samples; ++i) {
      const Column column = body.column(std::lerp(box.low_m[0], box.high_m[0], 1.0 * i / samples),
                                        std::lerp(box.low_m[1], box.high_m[1], 1.0 * j / samples));
      highest_m = std::max(highest_m, skin_height_m(column).value_or(0));
    }
  }
  return highest_m;
}

Box widest_box(const FieldSettings& settings) {
  Box box = footprint(settings, side_margin_m(settings));
  box.low_m[2] = antenna_bottom_m(settings) -
                 std::max(farthest_echo_m * settings.solver.box_scale, side_margin_m(settings));
  box.high_m[2] = least_clearance_m;
  return box;
}

}  // namespace

Box centred(Box box, int axis) {
  box.high_m[axis] = std::max(box.high_m[axis], -box.low_m[axis]);
  box.low_m[axis] = -box.high_m[axis];
  return box;
}

// Centred, so that a symmetric body is still so after it is cut out.
Box body_region(const FieldSettings& settings) { return centred(centred(widest_box(settings), 0), 1); }

std::vector<Probe> place_receivers(const ReceiverSettings& receivers, const Body& body,
                                   std::vector<Fault>& faults) {
  if (const double lowest_m = std::ranges::min(receivers.heights_m); lowest_m < 0) {
    faults.push_back({"receivers.height_mm",
                      fmt::format("a receiver at {:g} mm is inside the body", lowest_m / millimetre),
                      "use heights of 0 or more; they are measured up from the skin"});
  }
  std::vector<Probe> probes;
  for (const auto& [x_m, y_m] : receivers.offsets_m) {
    const std::optional<double> skin_m = skin_height_m(body.column(x_m, y_m));
    if (!skin_m) {
      faults.push_back({"receivers.offsets_mm",
                        fmt::format("there is no skin at [{:g}, {:g}] mm to measure a height from",
                                    x_m / millimetre, y_m / millimetre),
                        "move that offset towards [0, 0]"});
      continue;
    }
    for (const double height_m : receivers.heights_m)
      probes.push_back({{x_m, y_m, *skin_m + height_m}, *skin_m});
  }
  return probes;
}

Extent choose_extent(const FieldSettings& settings, const Body& body, const std::vector<Probe>& probes) {
  // A size that the case gives holds for the whole cone of rays to the skin.
  const double core_margin_m =
      settings.solver.cell_m ? flat_margin_m
                             : std::clamp(longest_wave_m(settings) / 11, least_clearance_m, flat_margin_m);
  Extent extent{widest_box(settings), footprint(settings, std::min(core_margin_m, side_margin_m(settings)))};
  extent.highest_tissue_m = highest_tissue_m(body, extent.box);
  extent.core.low_m[2] = antenna_bottom_m(settings) - least_clearance_m / 2;
  extent.core.high_m[2] = highest_tissue_m(body, extent.core);
  double bottom_m = std::min(echo_limit_m(settings, body, extent.box.low_m[2]),
                             antenna_bottom_m(settings) - least_clearance_m);
  if (settings.exposure.is_wanted()) {
    bottom_m =
        std::min(bottom_m, std::max(antenna_bottom_m(settings) - ten_gram_cube_m, extent.box.low_m[2]));
  }
  const double headroom_m =
      settings.solver.box_scale * std::max(least_clearance_m, longest_wave_m(settings) / 15);
  double top_m = extent.highest_tissue_m + 2 * headroom_m;
  for (const Probe& probe : probes) {
    bottom_m = std::min(bottom_m, probe.floor_m - least_clearance_m);
    top_m = std::max(top_m, probe.position_m[2] + headroom_m);
  }
  if (settings.receiving_antenna && !probes.empty()) {
    extent.receiving =
        std::make_shared<PlacedParts>(settings.receiving_antenna->antenna, probes.front().position_m);
    top_m = std::max(top_m, extent.receiving->bounds().high_m[2] +
                                settings.solver.box_scale * longest_wave_m(settings) / 5);
  }
  extent.box.low_m[2] = bottom_m;
  extent.box.high_m[2] = top_m;
  return extent;
}

}  // namespace endorange
