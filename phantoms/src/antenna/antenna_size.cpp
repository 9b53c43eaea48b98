#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"
#include "endorange/phantoms/placed_parts.hpp"

namespace endorange {
namespace {

/// With fewer, the staircase is a wire or a cross rather than an ellipse.
constexpr double least_cells_across_disc = 3;

}  // namespace

std::array<Vec3, 3> antenna_axes(const Antenna& antenna) {
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const auto turn = [&axes](int from, int towards, double angle_rad) {
    const auto exact = [](double value) { return std::abs(value) < 1e-12 ? 0 : value; };
    const double cosine = exact(std::cos(angle_rad)), sine = exact(std::sin(angle_rad));
    for (Vec3& axis : axes) {
      const double a = axis[from], b = axis[towards];
      axis[from] = cosine * a - sine * b;
      axis[towards] = sine * a + cosine * b;
    }
  };
  turn(1, 2, antenna.roll_rad);
  turn(0, 2, antenna.tilt_rad);
  turn(0, 1, antenna.azimuth_rad);
  return axes;
}

Antenna pointed(Antenna antenna, const Vec3& direction) {
  const double level = std::hypot(direction[0], direction[1]);
  antenna.tilt_rad = std::atan2(direction[2], level);
  antenna.azimuth_rad = level < 1e-9 * std::abs(direction[2]) ? 0 : std::atan2(direction[1], direction[0]);
  return antenna;
}

Antenna with_axes(Antenna antenna, const std::array<Vec3, 3>& axes) {
  antenna.roll_rad = 0;
  antenna = pointed(std::move(antenna), axes[0]);
  const Vec3 across = Pose{.axes = antenna_axes(antenna)}.inner_direction(axes[1]);
  antenna.roll_rad = std::atan2(across[2], across[1]);
  return antenna;
}

Vec3 antenna_direction(const Antenna& antenna) {
  return antenna_axes(antenna)[antenna.kind == AntennaKind::custom ? antenna.custom.port_axis : 0];
}

Vec3 antenna_half_size_m(const Antenna& antenna) {
  if (antenna.kind == AntennaKind::point_dipole) return {};
  if (antenna.kind == AntennaKind::custom) {
    const auto [low_m, high_m] = PlacedParts(antenna, {}).bounds();
    return {std::max(-low_m[0], high_m[0]), std::max(-low_m[1], high_m[1]), std::max(-low_m[2], high_m[2])};
  }
  const EllipticDiscDipole& disc = antenna.disc;
  const Vec3 own_m{disc.gap_m / 2 + disc.disc_length_m + disc.insulation_m,
                   disc.disc_width_m / 2 + disc.insulation_m, disc.insulation_m};
  const std::array<Vec3, 3> axes = antenna_axes(antenna);
  Vec3 half_m{};
  for (int own = 0; own < 3; ++own) {
    for (int axis = 0; axis < 3; ++axis) half_m[axis] += own_m[own] * std::abs(axes[own][axis]);
  }
  return half_m;
}

double largest_cell_m(const Antenna& antenna) {
  if (antenna.kind == AntennaKind::point_dipole) return std::numeric_limits<double>::infinity();
  if (antenna.kind == AntennaKind::custom) return PlacedParts(antenna, {}).finest_detail().largest_cell_m;
  const EllipticDiscDipole& disc = antenna.disc;
  return std::min(disc.gap_m, std::min(disc.disc_length_m, disc.disc_width_m) / least_cells_across_disc);
}

std::vector<Fault> antenna_grid_faults(const Antenna& antenna, const Vec3& cell_m) {
  std::vector<Fault> faults;
  if (antenna.kind == AntennaKind::point_dipole) return faults;
  if (antenna.kind == AntennaKind::custom) {
    const auto [largest_m, name] = PlacedParts(antenna, {}).finest_detail();
    if (std::ranges::max(cell_m) <= largest_m * (1 + 1e-6)) return faults;
    return {{"solver.cell_mm",
             fmt::format("cells of {:.3g} mm would lose a detail of an antenna: {}",
                         std::ranges::max(cell_m) / millimetre, name),
             fmt::format("give {:.3g} or less, or leave out solver.cell_mm and solver.fineness",
                         largest_m / millimetre)}};
  }
  const auto require = [&](const char* key, const char* part, double size_m, double cells, int own) {
    constexpr double rounding = 1 - 1e-9;
    const Vec3 direction = antenna_axes(antenna)[own];
    int axis = 0;
    for (const int other : {1, 2}) {
      if (std::abs(direction[other]) / cell_m[other] > std::abs(direction[axis]) / cell_m[axis]) axis = other;
    }
    size_m *= std::abs(direction[axis]);
    if (size_m >= cells * cell_m[axis] * rounding) return;
    faults.push_back(
        {key,
         fmt::format("the grid would lose the {}: {:g} mm spans {:.2g} cells along {}, and needs {:g}", part,
                     size_m / millimetre, size_m / cell_m[axis], "xyz"[axis], cells),
         fmt::format("make it {:g} mm or more, or set solver.cell_mm to {:g} or less",
                     cells * cell_m[axis] / std::abs(direction[axis]) / millimetre,
                     size_m / cells / millimetre)});
  };
  require("implant.gap_mm", "port", antenna.disc.gap_m, 1, 0);
  require("implant.disc_length_mm", "metal discs", antenna.disc.disc_length_m, least_cells_across_disc, 0);
  require("implant.disc_width_mm", "metal discs", antenna.disc.disc_width_m, least_cells_across_disc, 1);
  return faults;
}

bool is_slanted(const Antenna& antenna) {
  const auto is_along_axis = [](const Vec3& direction) { return std::ranges::count(direction, 0.0) == 2; };
  if (antenna.kind == AntennaKind::custom) {
    const PlacedParts parts(antenna, {});
    return std::ranges::any_of(parts.pieces(), [&](const PlacedParts::Piece& piece) {
      return piece.is_metal && !std::ranges::all_of(piece.solid.axes, is_along_axis);
    });
  }
  return antenna.kind == AntennaKind::elliptic_disc &&
         !std::ranges::all_of(antenna_axes(antenna), is_along_axis);
}

std::vector<double> antenna_planes_m(const Antenna& antenna, int axis) {
  if (antenna.kind == AntennaKind::point_dipole) return {};
  if (std::abs(antenna_direction(antenna)[axis]) < 1) return {0};
  const double gap_m = antenna.kind == AntennaKind::custom ? antenna.custom.gap_m : antenna.disc.gap_m;
  return {-gap_m / 2, gap_m / 2};
}

Mirror antenna_mirror(const Antenna& antenna, int axis) {
  if (antenna.kind == AntennaKind::custom) return PlacedParts(antenna, {}).mirror(axis);
  const auto [along, across, normal] = antenna_axes(antenna);
  if (std::abs(along[axis]) == 1) return Mirror::electric;
  const bool discs_agree =
      antenna.kind == AntennaKind::point_dipole || across[axis] == 0 || normal[axis] == 0;
  return along[axis] == 0 && discs_agree ? Mirror::magnetic : Mirror::none;
}

}  // namespace endorange
