#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "endorange/phantoms/body_settings.hpp"
#include "endorange/phantoms/tissue.hpp"
#include "endorange/support/geometry.hpp"

namespace endorange {

/// Position in Body::tissues().
using TissueIndex = std::uint16_t;

/// The air around the body. Gas inside the body has an index of its own.
inline constexpr TissueIndex outside_air = 0;

/// A stretch of one tissue, from the slab above it down to `bottom_m`.
struct Slab {
  TissueIndex tissue = outside_air;
  double bottom_m = 0;
};

/// What a vertical line meets, from the top. The first slab has no top and the last one's bottom is -∞.
using Column = std::vector<Slab>;

/// A body, described by lines through it, so that its interfaces are exact on any grid. make_body gives it in
/// the frame of its site: a point of the skin is at the origin, and the air is towards +z.
class Body {
 public:
  virtual ~Body() = default;

  /// Outside air, then the tissues that occur in the region for which the body was made, or above it.
  /// Flat layers keep all of theirs.
  [[nodiscard]] virtual const std::vector<Tissue>& tissues() const = 0;

  /// Valid in the region for which the body was made and at any height above it; sideways and downwards the
  /// region's edge goes on unchanged. Neighbouring slabs differ in tissue. May be called from many threads.
  [[nodiscard]] virtual Column column(double x_m, double y_m) const = 0;

  /// On an interface, the upper one.
  [[nodiscard]] virtual TissueIndex tissue(const Vec3& point_m) const;

  /// A column in any direction, with heights counted along the unit vector `up` from `point_m`. Beyond
  /// `low_m` and `high_m` it goes on unchanged.
  [[nodiscard]] virtual Column line(const Vec3& point_m, const Vec3& up, double low_m, double high_m) const;

  /// For people: "layers", "torso", or the file and the site in it.
  [[nodiscard]] virtual std::string name() const = 0;

  /// Changes whenever the columns or the properties of their tissues do, a voxel file's content included.
  [[nodiscard]] virtual std::string digest() const = 0;
};

/// The tissue at height `z_m`; on an interface, the upper one.
[[nodiscard]] TissueIndex tissue_at(const Column& column, double z_m);

/// Height of the topmost tissue, or nothing if the line misses the body.
[[nodiscard]] std::optional<double> skin_height_m(const Column& column);

/// Loads no more of the body than `region` needs. Throws InputError, with case keys as places.
[[nodiscard]] std::unique_ptr<Body> make_body(const BodySettings& settings,
                                              std::span<const Tissue> own_tissues, const Box& region);

/// The body as seen from `frame`, in which it is valid within `region`. Its columns may start in tissue.
[[nodiscard]] std::shared_ptr<const Body> view_body(std::shared_ptr<const Body> body, const Pose& frame,
                                                    const Box& region);

}  // namespace endorange
