#pragma once

// Fields in the air, from those on a surface around their sources. Time goes as exp(+jωt).

#include <span>
#include <vector>

#include "endorange/support/radiation.hpp"
#include "endorange/support/traces.hpp"

namespace endorange {

struct SurfacePatch {
  Vec3 position_m{};
  Vec3 area_m2{};  ///< Along the outward normal, with any weight of the quadrature.
};

/// A closed surface carries electric and magnetic currents. A plane stands for a metal sheet, and carries
/// twice the magnetic ones.
struct HuygensSurface {
  std::vector<SurfacePatch> patches{};
  bool is_closed = false;
};

/// The fields at points outside the surface, exactly at any distance. `on_surface` has a trace for each
/// patch. The results are equally long, and longer than those by the way to the farthest point.
[[nodiscard]] std::vector<ReceiverTrace> radiated_traces(const HuygensSurface& surface,
                                                         std::span<const ReceiverTrace> on_surface,
                                                         double interval_s, double top_hz,
                                                         std::span<const Vec3> points_m);

/// Of a closed surface. `accepted_power` is on the scale of the traces' Fourier transforms, and 0 if it is
/// unknown.
[[nodiscard]] Radiation far_field(const HuygensSurface& surface, std::span<const ReceiverTrace> on_surface,
                                  double interval_s, double frequency_hz, double accepted_power);

/// The Fourier transform of each component.
[[nodiscard]] std::array<std::complex<double>, 3> vector_phasor(const VectorTrace& trace, double interval_s,
                                                                double frequency_hz);

}  // namespace endorange
