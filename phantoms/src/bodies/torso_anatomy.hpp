#pragma once

#include <array>
#include <string_view>

#include "endorange/phantoms/body.hpp"

namespace endorange {

enum class TorsoPart : TissueIndex {
  air,
  skin,
  fat,
  muscle,
  bone,
  spongy_bone,
  cartilage,
  lung,
  heart,
  blood
};

/// In the order of TorsoPart.
inline constexpr std::array<std::string_view, 10> torso_tissue_names{
    "air",       "skin_dry",      "fat",   "muscle", "bone_cortical", "bone_cancellous",
    "cartilage", "lung_inflated", "heart", "blood"};

/// From the skin's surface to the inner face of the ribs.
[[nodiscard]] inline double chest_wall_m(const TorsoSettings& torso) {
  return torso.skin_m + torso.fat_m + torso.muscle_m + torso.rib_thickness_m;
}

/// How far before the torso's middle a surface lies that is `depth_m` under the skin; 0 if the line misses
/// it. The line is `left_m` from the midline and `up_m` from the heart's level.
[[nodiscard]] double torso_front_m(const TorsoSettings& torso, double depth_m, double left_m, double up_m);

/// The smooth anatomy along such a line: indices are TorsoPart, and heights are from the torso's middle.
[[nodiscard]] Column torso_line(const TorsoSettings& torso, double left_m, double up_m);

}  // namespace endorange
