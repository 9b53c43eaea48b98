#include "endorange/phantoms/varied_body.hpp"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_on_sphere.hpp>
#include <cmath>
#include <mutex>

#include "bodies/column_body.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/digest.hpp"
#include "endorange/support/parallel.hpp"
#include "endorange/support/vectors.hpp"

namespace endorange {
namespace {

class VariedBody final : public Body {
 public:
  VariedBody(std::shared_ptr<const Body> body, Warp warp, std::vector<Tissue> tissues, const Box& region)
      : body_(std::move(body)), warp_(std::move(warp)), tissues_(std::move(tissues)), region_(region) {
    constexpr double pitch_m = 1 * millimetre;
    for (const int axis : {0, 1})
      axes_[axis] = {pitch_m,
                     0,
                     {static_cast<int>(std::floor(region.low_m[axis] / pitch_m)),
                      static_cast<int>(std::floor(region.high_m[axis] / pitch_m))}};
  }

  [[nodiscard]] const std::vector<Tissue>& tissues() const override { return tissues_; }
  [[nodiscard]] std::string name() const override { return body_->name() + ", varied"; }

  [[nodiscard]] std::string digest() const override {
    Digest digest;
    digest.add(body_->digest());
    for (const Tissue& tissue : tissues_)
      digest.add(tissue.permittivity_scale).add(tissue.conductivity_scale);
    for (const Vec3& corner_m : {region_.low_m, region_.high_m}) {
      for (const double part_m : warp_.origin_of(corner_m)) digest.add(std::llround(part_m * 1e7));
    }
    return digest.hex();
  }

  [[nodiscard]] TissueIndex tissue(const Vec3& point_m) const override {
    return body_->tissue(warp_.origin_of(point_m));
  }

  [[nodiscard]] Column column(double x_m, double y_m) const override {
    if (warp_.moves_nothing()) return body_->column(x_m, y_m);
    std::call_once(once_, [this] { trace_columns(); });
    const std::size_t row = axes_[1].voxel_at(y_m) - axes_[1].voxels.first;
    return columns_[row * axes_[0].voxels.size() + axes_[0].voxel_at(x_m) - axes_[0].voxels.first];
  }

  /// In pieces so short that each comes from a straight line of the body.
  [[nodiscard]] Column line(const Vec3& point_m, const Vec3& up, double low_m, double high_m) const override {
    constexpr double longest_piece_m = 8 * millimetre;
    if (warp_.moves_nothing()) return body_->line(point_m, up, low_m, high_m);
    const auto origin_at = [&](double height_m) {
      return as_vector(warp_.origin_of(as_vec3(as_vector(point_m) + height_m * as_vector(up))));
    };
    const int pieces = std::max(1, static_cast<int>(std::ceil((high_m - low_m) / longest_piece_m)));
    const double piece_m = std::max((high_m - low_m) / pieces, 1e-9);
    Column slabs;
    Eigen::Vector3d top_m = origin_at(high_m);
    for (int piece = 1; piece <= pieces; ++piece) {
      const double foot_height_m = high_m - piece * piece_m;
      const Eigen::Vector3d foot_m = origin_at(foot_height_m);
      const double length_m = (top_m - foot_m).norm();
      double reached_m = length_m;
      for (const Slab& slab :
           body_->line(as_vec3(foot_m), as_vec3((top_m - foot_m) / length_m), 0, length_m)) {
        if (slab.bottom_m >= reached_m || reached_m <= 0) continue;
        extend_column(slabs, slab.tissue, foot_height_m + piece_m * reached_m / length_m);
        reached_m = slab.bottom_m;
      }
      top_m = foot_m;
    }
    return slabs;
  }

 private:
  void trace_columns() const {
    const int across = axes_[0].voxels.size();
    columns_.resize(static_cast<std::size_t>(across) * axes_[1].voxels.size());
    parallel_for(axes_[1].voxels.size(), [&](std::size_t row) {
      for (int i = 0; i < across; ++i) {
        columns_[row * across + i] =
            line({axes_[0].centre_m(axes_[0].voxels.first + i),
                  axes_[1].centre_m(axes_[1].voxels.first + static_cast<int>(row)), 0},
                 {0, 0, 1}, region_.low_m[2], region_.high_m[2]);
      }
    });
  }

  std::shared_ptr<const Body> body_;
  Warp warp_;
  std::vector<Tissue> tissues_;
  Box region_;
  std::array<VoxelAxis, 2> axes_;
  mutable std::once_flag once_;
  mutable std::vector<Column> columns_;
};

}  // namespace

Warp::Warp(double rms_m, double length_m, RandomEngine& random) {
  constexpr int wave_count = 24;
  boost::normal_distribution<> wavenumber(0, std::numbers::sqrt2 / length_m);
  for (int wave = 0; wave < wave_count && rms_m > 0; ++wave) {
    waves_.push_back({{wavenumber(random), wavenumber(random), wavenumber(random)},
                      2 * pi * boost::uniform_01<>()(random),
                      as_vec3(rms_m * std::sqrt(2.0 / wave_count) *
                              Eigen::Vector3d(boost::uniform_on_sphere<>(3)(random).data()))});
  }
}

Vec3 Warp::origin_of(const Vec3& point_m) const {
  Eigen::Vector3d origin_m = as_vector(point_m);
  for (const Wave& wave : waves_)
    origin_m -=
        std::cos(static_cast<float>(as_vector(wave.radians_per_m).dot(as_vector(point_m)) + wave.phase_rad)) *
        as_vector(wave.amplitude_m);
  return as_vec3(origin_m);
}

Vec3 Warp::moved(const Vec3& point_m) const {
  constexpr int iterations = 20;
  Vec3 moved_m = point_m;
  for (int i = 0; i < iterations; ++i)
    moved_m = as_vec3(as_vector(moved_m) + as_vector(point_m) - as_vector(origin_of(moved_m)));
  return moved_m;
}

std::shared_ptr<const Body> varied_body(std::shared_ptr<const Body> body, const Warp& warp,
                                        double permittivity_error, double conductivity_error,
                                        std::uint64_t seed, const Box& region) {
  std::vector<Tissue> tissues = body->tissues();
  for (Tissue& tissue : tissues) {
    if (tissue.eps_inf == 1 && tissue.terms.empty()) continue;  // Gas.
    // By its name, so that it does not matter which other tissues the body has.
    const std::uint64_t bits =
        random_stream(seed, {std::stoull(Digest().add(tissue.name).hex(), nullptr, 16)})();
    tissue.permittivity_scale *= 1 + ((bits & 1U) != 0 ? permittivity_error : -permittivity_error);
    tissue.conductivity_scale *= 1 + ((bits & 2U) != 0 ? conductivity_error : -conductivity_error);
  }
  return std::make_shared<VariedBody>(std::move(body), warp, std::move(tissues), region);
}

}  // namespace endorange
