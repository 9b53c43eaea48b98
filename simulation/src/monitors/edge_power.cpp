#include "monitors/edge_power.hpp"

#include <numeric>

namespace endorange {

EdgePower::EdgePower(const MonitorPlan& plan, const HeldPlanes& held, PowerWeights weights)
    : grid_(plan.grid), exposure_(*plan.exposure), held_(held), weights_(std::move(weights)) {
  for (int axis = 0; axis < 3; ++axis) {
    shape_[axis] = exposure_.cells.size(axis);
    below_node_m_[axis].push_back(0);
    for (int cell = exposure_.cells.first[axis]; cell < exposure_.cells.end[axis]; ++cell) {
      above_node_m_[axis].push_back(grid_.axes[axis].width_m(cell) / 2);
      below_node_m_[axis].push_back(grid_.axes[axis].width_m(cell) / 2);
    }
    above_node_m_[axis].push_back(0);
    if (grid_.axes[axis].mirror_cuts_cell()) above_node_m_[axis][0] = 0;
  }
}

std::complex<double> EdgePower::e_at(const Index3& node, int axis, std::size_t frequency) const {
  const Index3& first = exposure_.cells.first;
  const Index3 stored{first[0] + node[0], first[1] + node[1], first[2] + node[2]};
  return {*held_.sums_at(stored, axis, 2 * frequency), *held_.sums_at(stored, axis, 2 * frequency + 1)};
}

void EdgePower::share_out(const GridEdge& edge, std::span<const double> w_per_m3,
                          std::span<const float> conductivities,
                          std::vector<std::vector<float>>& absorbed_w) const {
  const int a = (edge.axis + 1) % 3, b = (edge.axis + 2) % 3;
  const std::array<std::size_t, 3> strides{1, static_cast<std::size_t>(shape_[0]),
                                           voxel_offset(shape_, {0, 0, 1})};
  const std::size_t own = voxel_offset(shape_, edge.node);
  const std::array<std::size_t, 4> cells{own, own - strides[a], own - strides[b],
                                         own - strides[a] - strides[b]};
  const std::array along_a_m{above_node_m_[a][edge.node[a]], below_node_m_[a][edge.node[a]]};
  const std::array along_b_m{above_node_m_[b][edge.node[b]], below_node_m_[b][edge.node[b]]};
  constexpr double least_s_per_m = 1e-12;  // For a sliver of tissue that the cells' samples have missed.
  std::array<double, 4> claims{};
  for (int quarter = 0; quarter < 4; ++quarter) {
    const double area_m2 = along_a_m[quarter % 2] * along_b_m[quarter / 2];
    if (area_m2 > 0) claims[quarter] = area_m2 * (conductivities[cells[quarter]] + least_s_per_m);
  }
  const double total = (claims[0] + claims[1]) + (claims[2] + claims[3]);
  if (total == 0) return;
  const double m3_per_claim = (along_a_m[0] + along_a_m[1]) * (along_b_m[0] + along_b_m[1]) *
                              length_m(edge.axis, edge.node[edge.axis]) / total;
  for (std::size_t absorption = 0; absorption < w_per_m3.size(); ++absorption) {
    for (int quarter = 0; quarter < 4; ++quarter) {
      if (claims[quarter] == 0) continue;
      absorbed_w[absorption][cells[quarter]] +=
          static_cast<float>(w_per_m3[absorption] * m3_per_claim * claims[quarter]);
    }
  }
}

void EdgePower::add_loss(int k, const PlaneMedia& media, std::span<const double> relaxation_times_s,
                         std::span<const float> conductivities,
                         std::vector<std::vector<float>>& absorbed_w) const {
  const std::size_t frequencies = exposure_.frequencies_hz.size();
  std::vector<double> of_media_s_per_m;
  for (const Medium& medium : media.palette) {
    for (const double frequency_hz : exposure_.frequencies_hz) {
      of_media_s_per_m.push_back(effective_conductivity_s_per_m(
          relative_permittivity(medium, relaxation_times_s, frequency_hz), frequency_hz));
    }
  }
  std::vector<double> at_frequency(frequencies), w_per_m3(weights_.size());
  for (int axis = 0; axis < (k < shape_[2] ? 3 : 2); ++axis) {
    for_each_voxel({shape_[0] + (axis == 0 ? 0 : 1), shape_[1] + (axis == 1 ? 0 : 1), 1},
                   [&](const VoxelIndex& in_plane) {
                     const Index3 node{in_plane[0], in_plane[1], k};
                     const std::size_t row = exposure_.cells.first[1] + node[1];
                     const std::uint32_t medium =
                         media.edges[axis][row * grid_.axes[0].cells() + exposure_.cells.first[0] + node[0]];
                     if (medium == PlaneMedia::metal || of_media_s_per_m[medium * frequencies] == 0) return;
                     for (std::size_t frequency = 0; frequency < frequencies; ++frequency) {
                       const std::complex<double> e = e_at(node, axis, frequency);
                       at_frequency[frequency] = of_media_s_per_m[medium * frequencies + frequency] *
                                                 (e.real() * e.real() + e.imag() * e.imag()) / 2;
                     }
                     for (std::size_t absorption = 0; absorption < weights_.size(); ++absorption)
                       w_per_m3[absorption] = std::inner_product(at_frequency.begin(), at_frequency.end(),
                                                                 weights_[absorption].begin(), 0.0);
                     share_out({node, axis}, w_per_m3, conductivities, absorbed_w);
                   });
  }
}

// Faraday's law gives H on either side from E alone, which spares the solver half of the sums.
double EdgePower::flux_w_per_m2(const GridEdge& edge, int normal, std::size_t frequency) const {
  const auto width_m = [&](int axis, const Index3& cell) {
    const int stored = exposure_.cells.first[axis] + cell[axis];
    // In a cell that a mirror cuts, the first node holds the zero of its middle.
    return grid_.axes[axis].width_m(stored) / (stored == 0 && grid_.axes[axis].mirror_cuts_cell() ? 2 : 1);
  };
  const auto curl_in = [&](const Index3& cell) {
    const auto slope = [&](int component, int along) {
      return (e_at(GridEdge{cell, along}.end(), component, frequency) - e_at(cell, component, frequency)) /
             width_m(along, cell);
    };
    return slope(edge.axis, normal) - slope(normal, edge.axis);
  };
  Index3 below = edge.node;
  --below[normal];
  const double below_m = width_m(normal, below), above_m = width_m(normal, edge.node);
  const std::complex<double> curl =
      (above_m * curl_in(below) + below_m * curl_in(edge.node)) / (below_m + above_m);
  const double omega_mu =
      2 * pi * exposure_.frequencies_hz[frequency] * vacuum_impedance_ohm / speed_of_light_m_per_s;
  const std::complex<double> h = curl * std::complex<double>{0, 1 / omega_mu};
  return (e_at(edge.node, edge.axis, frequency) * std::conj(h)).real() / 2;
}

std::vector<double> EdgePower::outflow_w(int k) const {
  std::vector<double> at_frequency(exposure_.frequencies_hz.size());
  for (int face = 0; face < 6; ++face) {
    const int normal = face % 3, place = face < 3 ? 0 : shape_[normal];
    if (face < 3 && grid_.axes[normal].mirror != Mirror::none) continue;
    for (const int axis : {(normal + 1) % 3, (normal + 2) % 3}) {
      if ((normal == 2 && k != place) || (axis == 2 && k == shape_[2])) continue;
      const int across = 3 - normal - axis;
      VoxelIndex edges = shape_;
      ++edges[across];
      edges[normal] = edges[2] = 1;
      for_each_voxel(edges, [&](Index3 node) {
        node[2] = k;
        node[normal] = place;
        const double area_m2 = length_m(axis, node[axis]) *
                               (below_node_m_[across][node[across]] + above_node_m_[across][node[across]]);
        for (std::size_t frequency = 0; frequency < at_frequency.size(); ++frequency)
          at_frequency[frequency] +=
              (face < 3 ? -area_m2 : area_m2) * flux_w_per_m2({node, axis}, normal, frequency);
      });
    }
  }
  std::vector<double> outflows_w;
  for (const std::vector<double>& weights : weights_)
    outflows_w.push_back(std::inner_product(at_frequency.begin(), at_frequency.end(), weights.begin(), 0.0));
  return outflows_w;
}

}  // namespace endorange
