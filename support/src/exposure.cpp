#include "endorange/support/exposure.hpp"

#include <numeric>

namespace endorange {

double Absorption::absorbed_w() const { return std::reduce(by_material_w.begin(), by_material_w.end()); }

std::optional<double> Absorption::largest_input_w(std::size_t limit) const {
  const std::optional<PeakCube>& cube = cubes[limit];
  if (!cube || cube->sar_w_per_kg <= 0) return std::nullopt;
  return sar_limits[limit].w_per_kg / (cube->sar_w_per_kg * accepted_share);
}

}  // namespace endorange
