#pragma once

#include <functional>
#include <span>
#include <string>

#include "endorange/phantoms/body_settings.hpp"
#include "endorange/phantoms/tissue.hpp"

namespace endorange {

/// An organ with all that it encloses, such as the heart's blood, in the body's own frame.
struct Organ {
  Box bounds;
  std::function<bool(const Vec3& point_m)> contains;
};

/// In voxels by any name that body.organ takes; the built-in torso has a heart. Throws InputError, at
/// "body.organ" if there is no such organ.
[[nodiscard]] Organ find_organ(const BodySettings& settings, std::span<const Tissue> own_tissues,
                               const std::string& name);

}  // namespace endorange
