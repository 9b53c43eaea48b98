// A real antenna scatters, and point receivers near it would no longer show the implant's own field. So the
// link between the two ports is simulated by itself, on a grid that need not reach the receivers.

#include <algorithm>
#include <cmath>

#include "endorange/phantoms/implant.hpp"
#include "endorange/phantoms/placed_parts.hpp"
#include "endorange/simulation/checkpoint.hpp"
#include "endorange/simulation/run_archive.hpp"
#include "endorange/support/digest.hpp"
#include "engines/field_engine.hpp"

namespace endorange {
namespace {

FieldSettings without_receiving_antenna(FieldSettings settings) {
  settings.receiving_antenna.reset();
  return settings;
}

std::unique_ptr<FieldEngine> make_link_engine(const FieldSettings& all, std::size_t sender) {
  const ReceivingAntenna receiving = all.receiving_antenna.value_or(ReceivingAntenna{});
  FieldSettings link;
  link.body = all.body;
  link.own_tissues = all.own_tissues;
  link.antenna = all.antenna;
  link.depths_m = all.depths_m;
  link.pulse = all.pulse;
  link.receivers = {{receiving.height_m}, {receiving.offset_m}};
  link.solver = all.solver;
  link.receiving_antenna = receiving;
  try {
    return make_fdtd_engine(link, sender);
  } catch (const InputError& error) {
    std::vector<Fault> faults = error.faults();
    for (Fault& fault : faults) {
      if (fault.place == "receivers.offsets_mm") fault.place = "receiving_antenna.offset_mm";
    }
    throw InputError(std::move(faults));
  }
}

/// Simulates, unless an earlier process has kept the result beside the checkpoint.
Run finished_stage(const FieldEngine& engine, double depth_m, std::size_t stage, const RunControl& control) {
  if (control.checkpoint_file.empty()) return engine.simulate(depth_m, control);
  const std::filesystem::path file = finished_stage_file(control.checkpoint_file, stage);
  Run run;
  try {
    run = read_run_file(file);
  } catch (const InputError&) {
    run.fingerprint.clear();
  }
  if (!control.ranks.any(run.fingerprint != engine.fingerprint(depth_m))) return run;
  run = engine.simulate(depth_m, control);
  if (control.ranks.is_first()) {
    write_run_file(file, run, "");
    std::filesystem::remove(control.checkpoint_file);
  }
  return run;
}

class LinkedEngine final : public FieldEngine {
 public:
  explicit LinkedEngine(const FieldSettings& settings)
      : receiving_(settings.receiving_antenna.value_or(ReceivingAntenna{})),
        alone_(make_fdtd_engine(without_receiving_antenna(settings))),
        summary_(alone_->summary()) {
    links_.push_back(make_link_engine(settings, 1));
    if (receiving_.both_ways) links_.push_back(make_link_engine(settings, 0));
    for (const auto& link : links_) {
      summary_.memory_bytes = std::max(summary_.memory_bytes, link->summary().memory_bytes);
      summary_.expected_steps += in_own_steps(*link, link->summary().expected_steps);
    }
  }

  [[nodiscard]] const FieldPlanSummary& summary() const override { return summary_; }

  [[nodiscard]] std::string fingerprint(double depth_m) const override {
    Digest digest;
    for (const auto& link : links_) digest.add(link->fingerprint(depth_m));
    return digest.add(alone_->fingerprint(depth_m)).hex();
  }

  [[nodiscard]] Run simulate(double depth_m, const RunControl& control) const override {
    std::int64_t steps_before = 0;
    const auto control_of = [&](const FieldEngine& engine) {
      RunControl own = control;
      own.on_progress = [&](const StepProgress& step) {
        const std::int64_t steps = steps_before + in_own_steps(engine, step.steps);
        control.on_progress({steps, std::max(steps, summary_.expected_steps), step.cell_updates_per_s});
      };
      return own;
    };
    std::vector<Run> stages;
    for (const auto& link : links_) {
      stages.push_back(finished_stage(*link, depth_m, stages.size(), control_of(*link)));
      steps_before += in_own_steps(*link, stages.back().steps);
    }
    Run run = alone_->simulate(depth_m, control_of(*alone_));
    run.fingerprint = fingerprint(depth_m);
    const auto ports_of = [](const Run& stage) {
      return LinkTraces{stage.traces.interval_s, stage.traces.ports};
    };
    run.to_implant = ports_of(stages.front());
    if (receiving_.both_ways) run.from_implant = ports_of(stages.back());
    PlacedParts(receiving_.antenna, stages.front().traces.receivers.front().position_m)
        .draw_metal(run.slice, 1, 0);
    return run;
  }

 private:
  /// As many steps of the receivers' grid as take the same time.
  [[nodiscard]] std::int64_t in_own_steps(const FieldEngine& engine, std::int64_t steps) const {
    return std::llround(static_cast<double>(steps * cell_count(engine.summary().grid_shape)) /
                        static_cast<double>(cell_count(summary_.grid_shape)));
  }

  ReceivingAntenna receiving_;
  std::unique_ptr<FieldEngine> alone_;
  std::vector<std::unique_ptr<FieldEngine>> links_;
  FieldPlanSummary summary_;
};

}  // namespace

std::unique_ptr<FieldEngine> make_linked_engine(const FieldSettings& settings) {
  if (settings.antenna.kind == AntennaKind::point_dipole || settings.solver.engine != EngineKind::fdtd) {
    throw InputError("receiving_antenna.antenna", "S21 needs a port at the implant too, and the FDTD engine",
                     R"(set implant.antenna to "elliptic_disc" or "custom", and solver.engine to "fdtd")");
  }
  return std::make_unique<LinkedEngine>(settings);
}

}  // namespace endorange
