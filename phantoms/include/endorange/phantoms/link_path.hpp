#pragma once

#include <array>

#include "endorange/phantoms/body.hpp"

namespace endorange {

/// How far a straight path runs through each of the body's tissues.
[[nodiscard]] std::vector<double> path_lengths_m(const Body& body, const Vec3& from_m, const Vec3& to_m);

inline constexpr std::array<const char*, 3> obstacle_names{"bone", "lung", "gas"};

/// How far a straight path runs through each obstacle.
using ObstacleLengths = std::array<double, obstacle_names.size()>;

/// A tissue is an obstacle by a word of its name: bone, marrow or tooth; lung; air or gas. The air around the
/// body is none.
[[nodiscard]] ObstacleLengths obstacle_lengths_m(const Body& body, const Vec3& from_m, const Vec3& to_m);

}  // namespace endorange
