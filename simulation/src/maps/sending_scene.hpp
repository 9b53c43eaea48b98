#pragma once

// By reciprocity, the field that a receiver sends to a place is its response to a dipole there.

#include <span>

#include "endorange/simulation/scene.hpp"
#include "endorange/support/digest.hpp"

namespace endorange {

/// Of all maps together, which are read into memory.
inline constexpr double most_map_bytes = 2.5e9;

/// The case's body and receivers, around a point dipole that stands for no implant. It lies amid `bounds`,
/// which are in the body's frame, or else at the case's depths. Throws InputError, with case keys as places.
[[nodiscard]] std::vector<Scene> scenes_for_maps(FieldSettings settings, const std::optional<Box>& bounds);

/// `scene`, whose implant is a point dipole, with that in a receiver's place and along `direction` of the
/// grid. Its box takes in `points_m`. They, and `centre_m` among them, are in the results' frame.
[[nodiscard]] Scene sending_scene(Scene scene, std::size_t receiver, const Vec3& direction,
                                  std::span<const Vec3> points_m, const Vec3& centre_m);

/// `described` is the digest of what `describe` writes.
[[nodiscard]] std::shared_ptr<PointMonitor> monitor_at(std::vector<Vec3> points_m,
                                                       const std::vector<double>& frequencies_hz,
                                                       Digest described = {},
                                                       std::function<void(const Hdf5Archive&)> describe = {});

/// The points are in the results' frame.
[[nodiscard]] Tissue commonest_tissue_at(const Scene& scene, std::span<const Vec3> points_m);

/// In any of the body's tissues, at the top of the band.
[[nodiscard]] double shortest_wave_m(const Scene& scene);

}  // namespace endorange
