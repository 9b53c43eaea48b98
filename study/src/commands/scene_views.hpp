#pragma once

#include <vector>

#include "endorange/report/slice_views.hpp"
#include "endorange/simulation/scene.hpp"

namespace endorange {

/// Three slices through the middle one of the runs' feeds, with all feeds, `more_implants_m` and all
/// receivers projected onto them; and an antenna that is small in those, close up.
[[nodiscard]] std::vector<SliceView> scene_views(const std::vector<Scene>& scenes,
                                                 std::vector<Vec3> more_implants_m);

}  // namespace endorange
