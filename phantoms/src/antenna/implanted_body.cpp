#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"

namespace endorange {
namespace {

constexpr double peak_power_w = 1e-3;
/// The moment that radiates `peak_power_w` at 4.1 GHz in lossless muscle.
constexpr double peak_moment_a_m = 4.36e-5;

bool within_ellipse(double x, double y, double half_length, double half_width) {
  constexpr double rim = 1 + 1e-9;  // A node on the rim, such as the feed's, counts as inside.
  return std::hypot(x / half_length, y / half_width) <= rim;
}

Column with_slab(const Column& column, TissueIndex tissue, double top_m, double bottom_m) {
  const auto cut = std::ranges::find_if(column, [&](const Slab& slab) { return slab.bottom_m <= top_m; });
  Column result(column.begin(), cut);
  result.push_back({cut->tissue, top_m});
  result.push_back({tissue, bottom_m});
  std::copy_if(cut, column.end(), std::back_inserter(result),
               [&](const Slab& slab) { return slab.bottom_m < bottom_m; });
  return result;
}

}  // namespace

double sent_energy_j(const Pulse& pulse) { return peak_power_w * std::sqrt(pi) * pulse.sigma_s(); }

ImplantedBody::ImplantedBody(const Body& body, const Antenna& antenna, double depth_m, double cell_x_m)
    : body_(body),
      antenna_(antenna),
      depth_m_(depth_m),
      gap_edges_(gap_edges(antenna, cell_x_m)),
      tissues_(body.tissues()) {
  antenna_.disc.gap_m = gap_edges_ * cell_x_m;
  tissues_.push_back({.name = "insulation", .eps_inf = antenna.disc.insulation_permittivity});
}

bool ImplantedBody::on_disc(double x_m, double y_m) const {
  const EllipticDiscDipole& disc = antenna_.disc;
  return has_discs() && within_ellipse(std::abs(x_m) - (disc.gap_m + disc.disc_length_m) / 2, y_m,
                                       disc.disc_length_m / 2, disc.disc_width_m / 2);
}

// One plate around both discs, so that no tissue reaches into the wedges beside the gap.
bool ImplantedBody::within_insulation(double x_m, double y_m) const {
  const EllipticDiscDipole& disc = antenna_.disc;
  const double past_centre_m = std::max(0.0, std::abs(x_m) - (disc.gap_m + disc.disc_length_m) / 2);
  return has_discs() && disc.insulation_m > 0 &&
         within_ellipse(past_centre_m, y_m, disc.disc_length_m / 2 + disc.insulation_m,
                        disc.disc_width_m / 2 + disc.insulation_m);
}

Column ImplantedBody::column(double x_m, double y_m) const {
  if (!within_insulation(x_m, y_m)) return body_.column(x_m, y_m);
  return with_slab(body_.column(x_m, y_m), static_cast<TissueIndex>(tissues_.size() - 1),
                   -depth_m_ + antenna_.disc.insulation_m, -depth_m_ - antenna_.disc.insulation_m);
}

std::optional<Vec3> ImplantedBody::exposed_point_m() const {
  const Vec3 half_m = antenna_half_size_m(antenna_);
  for (const auto& [along, across] : {std::pair{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    for (const int up : {0, 1, -1}) {
      const Vec3 point_m{along * half_m[0], across * half_m[1], up * half_m[2] - depth_m_};
      if (tissue_at(body_.column(point_m[0], point_m[1]), point_m[2]) == outside_air) return point_m;
    }
  }
  return std::nullopt;
}

// An edge is metal only if both its ends are: on a Yee grid, metal acts a part of a cell larger than it is.
void ImplantedBody::add_metal(const Grid& grid, int k, PlaneMedia& media) const {
  if (!has_discs() || k != grid.axes[2].nearest_node(-depth_m_)) return;
  const std::vector<double>&x_m = grid.axes[0].nodes_m, &y_m = grid.axes[1].nodes_m;
  std::size_t entry = 0;
  for (int j = 0; j < grid.axes[1].cells(); ++j) {
    for (int i = 0; i < grid.axes[0].cells(); ++i, ++entry) {
      if (!on_disc(x_m[i], y_m[j])) continue;
      const bool spans_gap = x_m[i] < 0 && x_m[i + 1] > 0;
      if (!spans_gap && on_disc(x_m[i + 1], y_m[j])) media.edges[0][entry] = PlaneMedia::metal;
      if (on_disc(x_m[i], y_m[j + 1])) media.edges[1][entry] = PlaneMedia::metal;
    }
  }
}

void ImplantedBody::add_source(const Pulse& pulse, bool grid_corrected, Model& model) const {
  const auto waveform = [&pulse](double peak) {
    return [pulse, peak](double time_s) { return peak * pulse.value(time_s - pulse.delay_s()); };
  };
  const auto& axes = model.grid.axes;
  if (!has_discs()) {
    // A point on the grid radiates (kΔ)² / 12 too strongly along z. Numerov's weights cancel that.
    const double spread = grid_corrected ? 1.0 / 12 : 0;
    const double cell_m = axes[2].dual_width_m(axes[2].nearest_node(-depth_m_));
    for (const int side : {0, -1, 1}) {
      model.dipoles.push_back({.position_m = {0, 0, side * cell_m - depth_m_},
                               .direction = {side == 0 ? 1 - 2 * spread : spread, 0, 0},
                               .moment_a_m = waveform(peak_moment_a_m)});
    }
    return;
  }
  const double resistance_ohm = antenna_.disc.resistance_ohm;
  model.ports.push_back({.low_node = {axes[0].nearest_node(-antenna_.disc.gap_m / 2), axes[1].nearest_node(0),
                                      axes[2].nearest_node(-depth_m_)},
                         .axis = 0,
                         .edges = gap_edges_,
                         .resistance_ohm = resistance_ohm,
                         .source_v = waveform(std::sqrt(8 * resistance_ohm * peak_power_w))});
}

BodySlice ImplantedBody::slice(const Box& box) const {
  constexpr double most_pixels = 800;
  const double width_m = box.high_m[0] - box.low_m[0], height_m = box.high_m[2] - box.low_m[2];
  BodySlice slice;
  slice.left_m = box.low_m[0];
  slice.bottom_m = box.low_m[2];
  slice.pixel_m = std::max(0.25 * millimetre, std::max(width_m, height_m) / most_pixels);
  slice.columns = static_cast<int>(width_m / slice.pixel_m);
  slice.rows = static_cast<int>(height_m / slice.pixel_m);
  slice.pixels.resize(std::size_t{1} * slice.columns * slice.rows);
  for (const Tissue& tissue : tissues_) slice.names.push_back(tissue.name);
  slice.names.emplace_back("metal");

  const int metal_row = static_cast<int>((-depth_m_ - slice.bottom_m) / slice.pixel_m);
  for (int across = 0; across < slice.columns; ++across) {
    const double x_m = slice.left_m + (across + 0.5) * slice.pixel_m;
    const Column line = column(x_m, 0);
    for (int row = 0; row < slice.rows; ++row) {
      slice.pixels[std::size_t{1} * row * slice.columns + across] =
          row == metal_row && on_disc(x_m, 0) ? static_cast<TissueIndex>(tissues_.size())
                                              : tissue_at(line, slice.bottom_m + (row + 0.5) * slice.pixel_m);
    }
  }
  return slice;
}

}  // namespace endorange
