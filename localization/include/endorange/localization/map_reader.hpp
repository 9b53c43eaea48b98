#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "endorange/support/field_maps.hpp"

namespace endorange {

/// Reads signals from maps at any place. Threads may share one.
class MapReader {
 public:
  using Fields = std::vector<std::complex<float>>;

  /// Throws std::runtime_error if the parts of `maps` do not fit together.
  explicit MapReader(FieldMaps maps);

  [[nodiscard]] const FieldMaps& maps() const { return maps_; }
  [[nodiscard]] const MapLayout& layout() const { return maps_.layout; }

  /// E by channel, frequency and component. Beyond the stored points it falls to zero.
  [[nodiscard]] Fields fields(const Vec3& at_m) const;
  /// The same, followed by its derivatives along x, y and z.
  void fields_and_slopes(const Vec3& at_m, Fields& result) const;

  /// Of the implant, with its antenna's axes and its feed at `pose`.
  [[nodiscard]] ChannelSpectra spectra(const Pose& pose) const;

 private:
  struct Taps {
    int first = 0;
    std::array<float, 4> weights{}, slopes{};
  };
  [[nodiscard]] Taps taps(const Vec3& at_m, int axis) const;
  [[nodiscard]] const float* parts_at(const VoxelIndex& index) const;

  FieldMaps maps_;
  std::size_t point_values_;
  std::vector<std::int32_t> slots_;  ///< Of each lattice point among the stored ones, or -1.
  std::vector<float> zeros_;
  double radians_per_step_;
  std::array<double, 16> inverse_correlation_{};
};

}  // namespace endorange
