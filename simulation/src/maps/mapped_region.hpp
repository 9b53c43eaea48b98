#pragma once

#include <functional>

#include "endorange/simulation/scene.hpp"
#include "endorange/support/field_maps.hpp"

namespace endorange {

/// A case's body, receivers and region. All but `scene` is in the body's own frame.
struct MappedRegion {
  /// Throws InputError, with case keys as places.
  explicit MappedRegion(const FieldSettings& settings);

  /// Whether the implant may be there: in the region, and in tissue.
  [[nodiscard]] bool contains(const Vec3& point_m) const;

  Scene scene;  ///< Its implant is a point dipole, which stands for none.
  std::function<bool(const Vec3&)> is_chosen;
  MapLayout layout;
  std::vector<Vec3> points_m;  ///< Those of the lattice that are in the region.
  Vec3 centre_m{};             ///< The one nearest to their centroid.
  Tissue commonest_tissue;     ///< Among them.
};

}  // namespace endorange
