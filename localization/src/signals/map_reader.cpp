// Along any line, a sum of waves from all directions has the correlation sinc(k x). The four-point weights
// that are best for it need about five points per wavelength, where a cubic needs eight.

#include "endorange/localization/map_reader.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace endorange {
namespace {

/// sin(x) / x and its derivative.
std::array<double, 2> sinc_and_slope(double x) {
  if (std::abs(x) < 1e-4) return {1 - x * x / 6, -x / 3};
  const double sinc = std::sin(x) / x;
  return {sinc, (std::cos(x) - sinc) / x};
}

}  // namespace

MapReader::MapReader(FieldMaps maps)
    : maps_(std::move(maps)),
      point_values_(3 * layout().channels.size() * layout().frequencies_hz.size()),
      zeros_(2 * point_values_),
      // Below the lower limit the weights are a cubic's anyway, and their equations lose digits.
      radians_per_step_(std::clamp(2 * pi * layout().lattice.spacing_m / layout().shortest_wave_m, 0.4, pi)) {
  std::int32_t stored = 0;
  slots_.reserve(layout().zones.size());
  for (const MapZone zone : layout().zones) slots_.push_back(zone == MapZone::none ? -1 : stored++);
  if (maps_.e_v_per_m.size() != 2 * point_values_ * stored)
    throw std::runtime_error("the maps have the wrong size");
  Eigen::Matrix4d correlation;
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) correlation(i, j) = sinc_and_slope(radians_per_step_ * (i - j))[0];
  }
  Eigen::Map<Eigen::Matrix4d>(inverse_correlation_.data()) = correlation.inverse();
}

MapReader::Taps MapReader::taps(const Vec3& at_m, int axis) const {
  const Lattice& lattice = layout().lattice;
  const double place =
      std::clamp((at_m[axis] - lattice.origin_m[axis]) / lattice.spacing_m, -4.0, lattice.shape[axis] + 4.0);
  Taps result{.first = static_cast<int>(std::floor(place)) - 1};
  Eigen::Matrix<double, 4, 2> correlations;
  for (int tap = 0; tap < 4; ++tap) {
    const auto [sinc, slope] = sinc_and_slope(radians_per_step_ * (place - result.first - tap));
    correlations.row(tap) << sinc, slope * radians_per_step_ / lattice.spacing_m;
  }
  const Eigen::Matrix<float, 4, 2> solved =
      (Eigen::Map<const Eigen::Matrix4d>(inverse_correlation_.data()) * correlations).cast<float>();
  for (int tap = 0; tap < 4; ++tap) {
    result.weights[tap] = solved(tap, 0);
    result.slopes[tap] = solved(tap, 1);
  }
  return result;
}

const float* MapReader::parts_at(const VoxelIndex& index) const {
  const VoxelIndex& shape = layout().lattice.shape;
  const std::int32_t slot = has_voxel(shape, index) ? slots_[voxel_offset(shape, index)] : -1;
  return slot < 0 ? zeros_.data() : maps_.e_v_per_m.data() + 2 * point_values_ * slot;
}

void MapReader::fields_and_slopes(const Vec3& at_m, Fields& result) const {
  result.assign(4 * point_values_, {});
  const std::size_t count = 2 * point_values_;
  auto* const value = reinterpret_cast<float*>(result.data());
  float *const along_x = value + count, *const along_y = along_x + count, *const along_z = along_y + count;
  const Taps x = taps(at_m, 0), y = taps(at_m, 1), z = taps(at_m, 2);
  const std::array<float, 4> w = x.weights, s = x.slopes;
  for (int k = 0; k < 4; ++k) {
    for (int j = 0; j < 4; ++j) {
      const auto row = [&](int i) { return parts_at({x.first + i, y.first + j, z.first + k}); };
      const float *const a = row(0), *const b = row(1), *const c = row(2), *const d = row(3);
      const float weight = y.weights[j] * z.weights[k], by_y = y.slopes[j] * z.weights[k],
                  by_z = y.weights[j] * z.slopes[k];
#pragma omp simd
      for (std::size_t n = 0; n < count; ++n) {
        const float on_row = w[0] * a[n] + w[1] * b[n] + w[2] * c[n] + w[3] * d[n];
        along_x[n] += weight * (s[0] * a[n] + s[1] * b[n] + s[2] * c[n] + s[3] * d[n]);
        value[n] += weight * on_row;
        along_y[n] += by_y * on_row;
        along_z[n] += by_z * on_row;
      }
    }
  }
}

MapReader::Fields MapReader::fields(const Vec3& at_m) const {
  Fields result;
  fields_and_slopes(at_m, result);
  result.resize(point_values_);
  return result;
}

ChannelSpectra MapReader::spectra(const Pose& pose) const {
  return spectra_of_currents(maps_.currents, pose,
                             [this](std::size_t /*element*/, const Vec3& at_m) { return fields(at_m); });
}

}  // namespace endorange
