#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bodies/body_kinds.hpp"
#include "bodies/column_body.hpp"
#include "endorange/phantoms/skin.hpp"
#include "endorange/phantoms/solid.hpp"
#include "endorange/support/constants.hpp"
#include "endorange/support/digest.hpp"
#include "endorange/support/errors.hpp"

namespace endorange {
namespace {

/// Shapes within each other. Lines meet them exactly.
class ShellBody final : public Body {
 public:
  /// `flat` is the same layers, laid flat.
  ShellBody(const PhantomSettings& settings, const Body& flat) : tissues_(flat.tissues()) {
    const bool is_round = settings.shape != PhantomShape::box;
    Solid solid{.centre_m = {0, 0, -settings.size_m[2] / 2},
                .axes = Pose{}.axes,
                .is_round = {is_round, settings.shape == PhantomShape::sphere, is_round}};
    const Column layers = flat.column(0, 0);
    for (std::size_t layer = 1; layer < layers.size(); ++layer) {
      for (int axis = 0; axis < 3; ++axis)
        solid.half_m[axis] = settings.size_m[axis] / 2 + layers[layer - 1].bottom_m;
      if (std::ranges::min(solid.half_m) <= 0) {
        throw InputError("body.size_mm",
                         fmt::format("the outer layers are {:g} mm thick, and leave no room for the next",
                                     -layers[layer - 1].bottom_m / millimetre),
                         "make the phantom more than twice as large as that, or the layers thinner");
      }
      if (layers[layer].tissue == outside_air) tissues_.push_back({.name = "internal_air"});
      shells_.push_back({solid, layers[layer].tissue == outside_air
                                    ? static_cast<TissueIndex>(tissues_.size() - 1)
                                    : layers[layer].tissue});
    }
    Digest digest;
    digest.add(flat.digest()).add(static_cast<int>(settings.shape));
    for (const double size_m : settings.size_m) digest.add(size_m);
    digest_ = digest.hex();
  }

  [[nodiscard]] const std::vector<Tissue>& tissues() const override { return tissues_; }
  [[nodiscard]] std::string name() const override { return "phantom"; }
  [[nodiscard]] std::string digest() const override { return digest_; }
  [[nodiscard]] Column column(double x_m, double y_m) const override {
    return line({x_m, y_m, 0}, {0, 0, 1}, -HUGE_VAL, HUGE_VAL);
  }

  [[nodiscard]] Column line(const Vec3& point_m, const Vec3& up, double low_m, double high_m) const override {
    const Pose along{point_m, skin_axes(up, {0, 1, 0})};
    std::vector<std::array<double, 2>> spans_m;
    for (const Shell& shell : shells_) {
      Solid solid = shell.solid;
      solid.centre_m = along.inner_point(solid.centre_m);
      for (Vec3& axis : solid.axes) axis = along.inner_direction(axis);
      const auto span_m = solid.span_m({}, 2);
      if (!span_m) break;
      spans_m.push_back(*span_m);
    }
    Column slabs{{outside_air, bottomless_m}};
    const auto change_at = [&](double height_m, TissueIndex tissue) {
      if (height_m >= high_m) slabs.clear();
      if (height_m > low_m) extend_column(slabs, tissue, height_m);
    };
    for (std::size_t shell = 0; shell < spans_m.size(); ++shell)
      change_at(spans_m[shell][1], shells_[shell].tissue);
    for (std::size_t shell = spans_m.size(); shell-- > 0;)
      change_at(spans_m[shell][0], shell == 0 ? outside_air : shells_[shell - 1].tissue);
    return slabs;
  }

 private:
  struct Shell {
    Solid solid;
    TissueIndex tissue = outside_air;
  };

  std::vector<Tissue> tissues_;
  std::vector<Shell> shells_;  ///< From the outside in.
  std::string digest_;
};

}  // namespace

std::unique_ptr<Body> make_phantom(const PhantomSettings& settings, std::span<const Tissue> own_tissues) {
  return std::make_unique<ShellBody>(settings, *make_layers(settings.shells, own_tissues));
}

}  // namespace endorange
