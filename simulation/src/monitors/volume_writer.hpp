#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "endorange/solver/grid.hpp"
#include "endorange/support/hdf5.hpp"

namespace endorange {

struct StoredQuantity {
  std::string name;
  std::string unit;
  std::size_t components = 1;
};

/// The group /fields/NAME of a run file: x_m, y_m, z_m, tissue, each constant, and FRAME/QUANTITY.
struct StoredVolume {
  std::string name;
  Grid grid;
  std::vector<std::string> materials;
  std::vector<StoredQuantity> constants;
  std::vector<std::string> frames;
  std::vector<StoredQuantity> quantities;
  std::vector<double> frequencies_hz{};  ///< Of the frames, unless they have times. 0 stands for the pulse.
  std::vector<double> times_s{};

  [[nodiscard]] std::string group() const { return "/fields/" + name; }
};

/// Such as "4.1GHz", "pulse" or "0.5ns".
[[nodiscard]] std::string frequency_frame(double frequency_hz);
[[nodiscard]] std::string time_frame(double time_s);

/// Writes a volume in slabs of z planes, so that it need never be held whole.
class VolumeWriter {
 public:
  /// `file` must outlive it.
  VolumeWriter(Hdf5File& file, const StoredVolume& volume);

  void write_labels(int first_plane, std::span<const std::uint16_t> labels) const;
  /// `dataset` is a constant's name, or FRAME/QUANTITY.
  void write(const std::string& dataset, int first_plane, std::span<const float> values) const;

 private:
  Hdf5File& file_;
  std::string group_;
};

/// Of each slab but the last.
[[nodiscard]] int planes_per_slab(const Grid& grid);

}  // namespace endorange
