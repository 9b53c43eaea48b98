#include <cmath>
#include <utility>

#include "endorange/phantoms/body.hpp"
#include "endorange/support/digest.hpp"

namespace endorange {
namespace {

class BodyView final : public Body {
 public:
  BodyView(std::shared_ptr<const Body> body, const Pose& frame, const Box& region)
      : body_(std::move(body)), frame_(frame), region_(region) {}

  [[nodiscard]] const std::vector<Tissue>& tissues() const override { return body_->tissues(); }
  [[nodiscard]] std::string name() const override { return body_->name(); }

  [[nodiscard]] std::string digest() const override {
    Digest digest;
    digest.add(body_->digest());
    for (const Vec3& vector : {frame_.origin_m, frame_.axes[0], frame_.axes[1]}) {
      for (const double part : vector) digest.add(std::llround(part * 1e9));
    }
    return digest.hex();
  }

  [[nodiscard]] Column column(double x_m, double y_m) const override {
    const Vec3 foot_m = frame_.outer_point({x_m, y_m, 0});
    if (frame_.axes[2] != Vec3{0, 0, 1})
      return body_->line(foot_m, frame_.axes[2], region_.low_m[2], region_.high_m[2]);
    Column slabs = body_->column(foot_m[0], foot_m[1]);
    for (Slab& slab : slabs) slab.bottom_m -= foot_m[2];
    return slabs;
  }

  [[nodiscard]] TissueIndex tissue(const Vec3& point_m) const override {
    return body_->tissue(frame_.outer_point(point_m));
  }

  [[nodiscard]] Column line(const Vec3& point_m, const Vec3& up, double low_m, double high_m) const override {
    return body_->line(frame_.outer_point(point_m), frame_.outer_direction(up), low_m, high_m);
  }

 private:
  std::shared_ptr<const Body> body_;
  Pose frame_;
  Box region_;
};

}  // namespace

std::shared_ptr<const Body> view_body(std::shared_ptr<const Body> body, const Pose& frame,
                                      const Box& region) {
  if (frame == Pose{}) return body;
  return std::make_shared<BodyView>(std::move(body), frame, region);
}

}  // namespace endorange
