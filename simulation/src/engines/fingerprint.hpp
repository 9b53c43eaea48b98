#pragma once

#include "endorange/simulation/scene.hpp"
#include "endorange/solver/grid.hpp"
#include "endorange/support/digest.hpp"

namespace endorange {

/// Of all that the runs of a scene share on this grid, apart from their monitors.
[[nodiscard]] Digest scene_digest(const Scene& scene, const Box& box, const Grid& grid);

void add_receiver_points(Digest& digest, const std::vector<Receiver>& receivers);

/// Adds how a scene that is not by depth and height, or whose grid is turned, is reported.
void add_frame(Digest& digest, const Scene& scene);

}  // namespace endorange
