#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"
#include "endorange/phantoms/point_dipole.hpp"
#include "endorange/solver/layered.hpp"
#include "endorange/support/digest.hpp"
#include "endorange/support/errors.hpp"
#include "endorange/support/stopwatch.hpp"
#include "engines/field_engine.hpp"
#include "engines/fingerprint.hpp"

namespace endorange {
namespace {

/// Raise this with any change to the program that alters these fields, so that stored runs are not reused.
constexpr int layered_model_revision = 1;

void check_exact_fields_exist(const FieldSettings& settings) {
  std::vector<Fault> faults;
  if (!std::holds_alternative<LayerSettings>(settings.body)) {
    faults.push_back({"solver.engine", "the layered engine takes flat layers only",
                      R"(give "fdtd", or set body.kind to "layers")"});
  }
  if (settings.antenna.kind != AntennaKind::point_dipole) {
    faults.push_back({"solver.engine", "the layered engine takes a point dipole only",
                      R"(give "fdtd", or set implant.antenna to "point_dipole")"});
  }
  if (!settings.monitors.empty() || !settings.radiation_hz.empty() || settings.exposure.is_wanted()) {
    faults.push_back({"solver.engine", "the layered engine gives fields at the receivers only",
                      R"(give "fdtd", or leave out [fields], [exposure] and [radiation])"});
  }
  throw_if_any(std::move(faults));
}

class LayeredEngine final : public FieldEngine {
 public:
  explicit LayeredEngine(Scene scene)
      : scene_(std::move(scene)),
        body_(scene_.body),
        // As FDTD samples. An end 100 dB down keeps a trace's spectrum good to 1e-4.
        drive_{.pulse = scene_.pulse,
               .peak_moment_a_m = point_dipole_moment_a_m,
               .interval_s = 1 / (24 * scene_.pulse.band().high_hz),
               .decay_db = std::max(scene_.solver.decay_db, 100.0)} {
    for (const Receiver& receiver : scene_.receivers) model_.receivers_m.push_back(receiver.position_m);
    model_.direction = antenna_axes(scene_.implant)[0];
    model_.depth_m = std::ranges::max(scene_.places, {}, &ImplantPlace::depth_m).depth_m;
    const Column column = body_->column(0, 0);
    for (std::size_t i = 1; i < column.size(); ++i) {
      const Tissue* tissue = &body_->tissues()[column[i].tissue];
      model_.layers.push_back({[tissue](double hz) { return relative_permittivity(*tissue, hz); },
                               column[i - 1].bottom_m - column[i].bottom_m});
    }
    summarise();
  }

  [[nodiscard]] const Scene& scene() const override { return scene_; }
  [[nodiscard]] const FieldPlanSummary& summary() const override { return summary_; }

  [[nodiscard]] std::string fingerprint(double depth_m) const override {
    Digest digest;
    digest.add("layered").add(layered_model_revision).add(body_->digest());
    digest.add(drive_.pulse.center_hz).add(drive_.pulse.bandwidth_hz).add(drive_.decay_db);
    // Rounded, so that the last bit of a computed number does not matter.
    const auto add_rounded = [&](const Vec3& vector) {
      for (const double part : vector) digest.add(std::llround(part * 1e9));
    };
    std::ranges::for_each(model_.receivers_m, add_rounded);
    add_rounded(model_.direction);
    add_rounded({0, 0, depth_m});
    add_frame(digest, scene_);
    return digest.hex();
  }

  [[nodiscard]] Run simulate(double depth_m, const RunControl& /*control*/) const override {
    const Stopwatch stopwatch;
    LayeredModel model = model_;
    model.depth_m = depth_m;
    const ImplantPlace& place = scene_.place_at(depth_m);
    Run run = scene_.run_with(place, layered_traces(model, drive_));
    run.fingerprint = fingerprint(depth_m);
    run.slice = layered_slice();
    run.setup_s = stopwatch.elapsed_s();
    return run;
  }

 private:
  /// The box is only what the report's picture shows.
  void summarise() {
    constexpr double margin_m = 20 * millimetre;
    Box& box = summary_.box;
    box = {{-margin_m, -margin_m, -model_.depth_m - margin_m}, {margin_m, margin_m, 0}};
    for (const Vec3& at_m : model_.receivers_m) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        box.low_m[axis] = std::min(box.low_m[axis], at_m[axis] - margin_m / 2);
        box.high_m[axis] = std::max(box.high_m[axis], at_m[axis] + margin_m / 2);
      }
    }
    summary_.body_name = body_->name();
    summary_.time_step_s = drive_.interval_s;
    summary_.memory_bytes =
        expected_layered_samples(model_, drive_) * model_.receivers_m.size() * 6 * sizeof(float);
  }

  [[nodiscard]] BodySlice layered_slice() const override {
    constexpr double most_pixels = 400;
    const Box& box = summary_.box;
    const double width_m = box.high_m[0] - box.low_m[0], height_m = box.high_m[2] - box.low_m[2];
    BodySlice picture;
    picture.left_m = box.low_m[0] + scene_.frame.origin_m[0];
    picture.bottom_m = box.low_m[2];
    picture.pixel_m = std::max(0.5 * millimetre, std::max(width_m, height_m) / most_pixels);
    picture.columns = std::max(1, static_cast<int>(width_m / picture.pixel_m));
    picture.rows = std::max(1, static_cast<int>(height_m / picture.pixel_m));
    const Column column = body_->column(0, 0);
    for (int row = 0; row < picture.rows; ++row) {
      picture.pixels.insert(picture.pixels.end(), picture.columns,
                            tissue_at(column, picture.bottom_m + (row + 0.5) * picture.pixel_m));
    }
    for (const Tissue& tissue : body_->tissues()) picture.names.push_back(tissue.name);
    return picture;
  }

  Scene scene_;
  std::shared_ptr<const Body> body_;
  LayeredDrive drive_;
  LayeredModel model_;  ///< At the greatest depth.
  FieldPlanSummary summary_;
};

}  // namespace

FieldEngines make_layered_engines(const FieldSettings& settings) {
  check_exact_fields_exist(settings);
  std::vector<Fault> faults;
  Scene scene = resolve_scenes(settings, faults).front();
  if (faults.empty() && !scene.is_upright) {
    faults.push_back(
        {"solver.engine",
         "the layered engine takes an implant in the body and receivers in the air above it only",
         R"(give "fdtd")"});
  }
  throw_if_any(std::move(faults));
  return {std::make_shared<LayeredEngine>(std::move(scene))};
}

}  // namespace endorange
