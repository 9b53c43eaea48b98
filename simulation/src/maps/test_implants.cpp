#include "maps/test_implants.hpp"

#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_real_distribution.hpp>

#include "endorange/support/random_choice.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

constexpr int most_pose_tries = 50;

Eigen::Vector3d normal_vector(RandomEngine& random) {
  boost::normal_distribution<> normal;
  return {normal(random), normal(random), normal(random)};
}

Pose pose_along(const Eigen::Vector3d& origin_m, const Eigen::Vector3d& along,
                const Eigen::Vector3d& roughly_across) {
  const Eigen::Vector3d normal = along.cross(roughly_across).normalized();
  return {as_vec3(origin_m), {as_vec3(along), as_vec3(normal.cross(along)), as_vec3(normal)}};
}

Pose random_pose(const MappedRegion& region, RandomEngine& random) {
  boost::random::uniform_real_distribution<> offset(-0.5, 0.5);
  const Eigen::Vector3d along = normal_vector(random).normalized(), across = normal_vector(random);
  // A region may be thinner than the lattice's spacing, and then only its points are sure to be in it.
  for (int tries = 0;; ++tries) {
    Eigen::Vector3d point_m = as_vector(region.points_m[random_below(region.points_m.size(), random)]);
    if (tries < most_pose_tries)
      point_m +=
          region.layout.lattice.spacing_m * Eigen::Vector3d{offset(random), offset(random), offset(random)};
    if (region.contains(as_vec3(point_m))) return pose_along(point_m, along, across);
  }
}

}  // namespace

std::vector<Pose> scattered_poses(const MappedRegion& region, int count, RandomEngine& random) {
  std::vector<Pose> poses(count);
  for (Pose& pose : poses) pose = random_pose(region, random);
  return poses;
}

std::vector<Pose> track_poses(const MappedRegion& region, int count, double step_m, RandomEngine& random) {
  constexpr double turn_rad = 0.2;
  std::vector<Pose> poses(count, random_pose(region, random));
  for (std::size_t i = 1; i < poses.size(); ++i) {
    const Pose& last = poses[i] = poses[i - 1];
    // At a wall it turns more and more sharply, and in the end stays where it is.
    for (int tries = 1; tries <= most_pose_tries; ++tries) {
      const Eigen::Vector3d along =
          (as_vector(last.axes[0]) + tries * turn_rad * normal_vector(random)).normalized();
      const Eigen::Vector3d next_m = as_vector(last.origin_m) + step_m * along;
      if (!region.contains(as_vec3(next_m))) continue;
      poses[i] = pose_along(next_m, along, as_vector(last.axes[1]) + turn_rad * normal_vector(random));
      break;
    }
  }
  return poses;
}

}  // namespace endorange
